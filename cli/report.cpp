#include "analysis/judge.hpp"
#include "analysis/merge.hpp"
#include "cli/commands.hpp"
#include "cli/criteria_options.hpp"
#include "cli/outputs.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "report/terminal.hpp"
#include "result/saved.hpp"

namespace gpudyno {
namespace {

struct ReportArguments {
  std::vector<std::string> files;
  CriteriaOptions criteria;
  Outputs outputs;
};

Exit run_report(ReportArguments& arguments) {
  const Criteria criteria = arguments.criteria.parse();
  arguments.outputs.prepare(arguments.files);
  std::vector<Result> parts = read_results(arguments.files);
  std::size_t given = 0;
  for (const Result& part : parts) given += part.measurements.size();
  Result result = merge_results(std::move(parts));
  if (const std::size_t repeated = given - result.measurements.size(); repeated > 0) {
    say(
        formatted("the files repeat {}. Of each, the latest is kept, or one that went wrong; "
                  "'gpudyno compare' shows both.",
                  count_of(repeated, "measurement")));
  }
  add_criteria(result.criteria, criteria);
  judge(result);
  arguments.outputs.write(result, render_terminal);
  return exit_for(result.verdict);
}

}  // namespace

void add_report_command(CommandLine& line) {
  const auto arguments = std::make_shared<ReportArguments>();
  const Command command = line.add("report", "Merge saved results, judge them afresh and show them",
                                   [arguments] { return run_report(*arguments); });
  command.option("RESULT", "", arguments->files, "Files that --json saved. - is standard input");
  command.require("RESULT");
  arguments->criteria.declare(command);
  arguments->outputs.declare(command);
  command.footer(
      "Example:\n  gpudyno report node*.json --expect cards=8,hosts=64 --html fleet.html");
}

}  // namespace gpudyno
