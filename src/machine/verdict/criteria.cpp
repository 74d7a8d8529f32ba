#include "machine/verdict/criteria.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "core/format.hpp"
#include "core/text.hpp"
#include "gpudyno/error.hpp"
#include "machine/verdict/explanations.hpp"
#include "result/merge.hpp"

namespace gpudyno {
namespace {

/// In lower case. Commas and spaces part them.
std::vector<std::string> criteria_words(const std::vector<std::string>& arguments) {
  std::string text = lower_case(joined(arguments, " "));
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

void read_expectation(const std::string& word, Criteria& criteria) {
  const bool gpus = word.starts_with("cards=");
  const char* const end = word.data() + word.size();
  int count = -1;
  if (gpus || word.starts_with("hosts=")) {
    if (std::from_chars(word.data() + word.find('=') + 1, end, count).ptr != end) count = -1;
  }
  if (count < 0) {
    throw Error(
        Error::Kind::input,
        formatted("--expect does not understand '{}'; write it like cards=8,hosts=64", word));
  }
  (gpus ? criteria.gpus : criteria.hosts) = count;
}

}  // namespace

bool is_acceptable(const std::string& code) {
  return code != "wrong-result" && code != "failed-measurement" && code != "no-winner";
}

Criteria parse_criteria(const std::vector<std::string>& expected,
                        const std::vector<std::string>& accepted) {
  Criteria criteria;
  const std::vector<std::string> counts = criteria_words(expected);
  if (counts.empty() && !expected.empty()) read_expectation("", criteria);
  for (const std::string& word : counts) read_expectation(word, criteria);

  for (const std::string& code : criteria_words(accepted)) {
    if (!is_acceptable(code)) {
      throw Error(Error::Kind::input, formatted("--accept cannot let '{}' pass", code));
    }
    if (!explanations().contains(code)) {
      throw Error(
          Error::Kind::input,
          formatted("--accept knows no finding '{}'; 'gpudyno explain' lists the codes", code));
    }
    add_criteria(criteria, {.accepted = {code}});
  }
  return criteria;
}

}  // namespace gpudyno
