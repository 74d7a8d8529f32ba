#include "cli/all_tools.hpp"

#include "machine/verdict/judge.hpp"
#include "machine/views/report_page.hpp"
#include "machine/views/terminal.hpp"
#include "tune/run/verdict.hpp"
#include "tune/views/views.hpp"

namespace gpudyno {

void judge(Result& result) { judge_machine(result, tune::judge_tunings(result)); }

std::string render_terminal(const Result& result, const Style& style) {
  std::string tunings;
  for (const Tuning& tuning : result.tunings) {
    tunings += (tunings.empty() ? "" : "\n") + render_tuning(result, tuning, style);
  }
  return render_machine(result, style, tunings);
}

std::string render_html(const Result& result) {
  return render_machine_page(result, [&](Page& page) {
    for (const Tuning& tuning : result.tunings) add_tuning(page, result, tuning);
  });
}

}  // namespace gpudyno
