#include <filesystem>
#include <set>

#include "cli/all_tools.hpp"
#include "cli/commands.hpp"
#include "cli/criteria_options.hpp"
#include "cli/outputs.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/description.hpp"
#include "result/merge.hpp"
#include "result/saved.hpp"

namespace gpudyno {
namespace {

struct ReportArguments {
  std::vector<std::string> files;
  CriteriaOptions criteria;
  Outputs outputs;
};

std::string without_digits(std::string name) {
  std::erase_if(name, [](char one) { return one >= '0' && one <= '9'; });
  return name;
}

/// `--json node*.json` makes the first of a numbered set the output, and it is a result too. An
/// earlier report of these files would hold nothing that they lack.
void refuse_forgotten_name(const ReportArguments& arguments, const Result& merged) {
  const std::string output = arguments.outputs.json.value_or("-");
  std::error_code missing;
  if (without_digits(output) != without_digits(arguments.files.front()) ||
      !std::filesystem::is_regular_file(output, missing) ||
      std::filesystem::is_empty(output, missing)) {
    return;
  }
  std::set<std::string> held;
  for (const DeviceRecord& one : merged.devices) held.insert(one.host + " " + one.spec.uuid);
  const std::vector<Result> earlier = read_results({output}, is_about_operations);
  for (const DeviceRecord& one : earlier.front().devices) {
    if (held.contains(one.host + " " + one.spec.uuid)) continue;
    throw Error(
        Error::Kind::input,
        formatted("'{}' is named like the inputs and holds {} of {}, which they lack, so it is "
                  "not replaced. If it is an input, the name for --json is missing",
                  output, one.spec.id, one.host));
  }
}

Exit run_report(ReportArguments& arguments) {
  const Criteria criteria = arguments.criteria.parse();
  arguments.outputs.prepare(arguments.files);
  std::vector<Result> parts = read_results(arguments.files, is_about_operations);
  std::size_t given = 0;
  for (const Result& part : parts) given += part.measurements.size();
  Result result = merge_results(std::move(parts));
  refuse_forgotten_name(arguments, result);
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
  arguments->outputs.declare_monitoring(command);
  command.footer(
      "Example:\n  gpudyno report node*.json --expect cards=8,hosts=64 --html fleet.html");
}

}  // namespace gpudyno
