#include <cstdio>
#include <memory>

#include "cli/commands.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "gpudyno/error.hpp"
#include "machine/verdict/explanations.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {
namespace {

std::string render_all_meanings(const Style& style) {
  std::string text;
  for (const auto& [code, paragraphs] : explanations()) {
    text += style.paint(code, Tone::strong) + "\n" + style.wrap(paragraphs.front(), 2);
  }
  return text;
}

std::string render_explanations(const std::vector<std::string>& words, const Style& style) {
  std::vector<std::string> parts;
  for (const std::string& word : words) {
    const auto entry = explanations().find(lower_case(word));
    if (entry == explanations().end()) {
      throw Error(Error::Kind::input,
                  formatted("there is no finding '{}'; 'gpudyno explain' lists the codes", word));
    }
    for (const std::string& paragraph : entry->second) {
      const bool first = &paragraph == &entry->second.front();
      parts.push_back((first ? style.paint(entry->first, Tone::strong) + "\n" : "") +
                      style.wrap(paragraph, 2));
    }
  }
  return joined(parts, "\n");
}

}  // namespace

void add_explain_command(CommandLine& line) {
  const auto codes = std::make_shared<std::vector<std::string>>();
  const Command command =
      line.add("explain", "Say what a finding means, what shows it and what to do next", [codes] {
        const Style style = Style::of(stdout);
        const std::string text =
            codes->empty() ? render_all_meanings(style) : render_explanations(*codes, style);
        std::fputs(text.c_str(), stdout);
        return Exit::fine;
      });
  command.option("CODE", "", *codes, "The codes of findings (default: list them all)");
  command.footer("Example:\n  gpudyno explain degraded-link");
}

}  // namespace gpudyno
