#include "tune/search/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/option_values.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {

Budget parse_budget(std::string_view text, std::uint64_t valid) {
  if (text.empty()) return {};
  if (const std::optional<double> tries = read_quantity(text)) {
    if (*tries > 0 && *tries < 1e18 && *tries == std::floor(*tries)) {
      return {.tries = static_cast<std::uint64_t>(*tries)};
    }
  } else if (const double share = read_share(text).value_or(0); share > 0) {
    return {.tries = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(valid)))};
  } else if (const double seconds = read_seconds(text).value_or(0); seconds > 0 && seconds < 1e18) {
    return {.seconds = seconds};
  }
  refuse_input(formatted(
      "'{}' is not a budget; write a time (60s, 10m), a number of tries (200) or a share (5%)",
      excerpt(text)));
}

Budget tightest_budget(const std::vector<std::string>& texts, std::uint64_t valid) {
  Budget tightest;
  for (const std::string& text : texts) {
    const Budget one = parse_budget(text, valid);
    if (one.seconds) tightest.seconds = std::min(*one.seconds, tightest.seconds.value_or(HUGE_VAL));
    if (one.tries) tightest.tries = std::min(*one.tries, tightest.tries.value_or(UINT64_MAX));
  }
  return tightest;
}

Schedule::Schedule(const SearchSpace& space, const std::vector<Configuration>& valid, Budget budget,
                   std::uint64_t seed)
    : valid_(&valid),
      counted_(budget.tries.has_value()),
      most_tries_(std::min<std::uint64_t>(valid.size(), budget.tries.value_or(UINT64_MAX))) {
  if (budget.seconds || most_tries_ < valid.size()) search_.emplace(space, valid, seed);
}

std::size_t Schedule::lookahead(std::size_t compilers) const {
  if (!search_) return 4 * compilers;
  // A choice that is made early is made with less knowledge, but an idle compiler wastes time.
  return counted_ ? tries_in_flight : 2 * compilers;
}

std::optional<Configuration> Schedule::next() {
  if (taken_.size() >= most_tries_) return std::nullopt;
  std::optional<Configuration> chosen;
  if (search_ && !taken_.empty()) {
    chosen = search_->propose();
  } else {
    while (taken_.contains(valid_->at(position_))) ++position_;
    chosen = valid_->at(position_);
    if (search_) search_->take(*chosen);
  }
  if (chosen) taken_.insert(*chosen);
  return chosen;
}

void Schedule::learn(Configuration configuration, std::optional<double> seconds) {
  taken_.insert(configuration);
  if (search_) search_->learn(configuration, seconds);
}

}  // namespace gpudyno::tune
