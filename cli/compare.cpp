#include "machine/verdict/compare.hpp"

#include "cli/all_tools.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "core/option_values.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/views/compare/views.hpp"
#include "result/saved.hpp"

namespace gpudyno {
namespace {

struct CompareArguments {
  std::vector<std::string> files;
  std::optional<std::string> fail_below;
  Outputs outputs;
};

Exit run_compare(CompareArguments& arguments) {
  if (arguments.files.size() < 2) {
    throw Error(Error::Kind::input,
                "compare needs a baseline and at least one more result; 'gpudyno report' shows a "
                "single one");
  }
  std::optional<double> floor;
  if (arguments.fail_below) {
    floor = read_share(*arguments.fail_below).value_or(0);
    if (floor == 0)
      refuse_value("--fail-below", *arguments.fail_below,
                   "a share over 0 and up to 1, such as 0.95 or 95%");
  }
  arguments.outputs.json_kind = {"a comparison", [](std::string_view head) {
                                   return contains(head, R"("command":"compare")");
                                 }};
  arguments.outputs.csv_kind = {
      "a comparison", [](std::string_view head) { return head.starts_with("file,host,device,"); }};
  arguments.outputs.prepare(arguments.files);
  std::vector<Result> results = read_results(arguments.files, is_about_operations);
  for (std::size_t i = 1; floor && i < results.size(); ++i) judge(results[i]);
  const Comparison comparison = compare(results, arguments.files, floor);
  arguments.outputs.write(
      {.json = [&] { return comparison_to_json(comparison); },
       .csv = [&] { return comparison_to_csv(comparison); },
       .html = [&] { return comparison_to_html(comparison); },
       .terminal = [&](const Style& style) { return comparison_to_terminal(comparison, style); }});
  return exit_for(comparison.verdict);
}

}  // namespace

void add_compare_command(CommandLine& line) {
  const auto arguments = std::make_shared<CompareArguments>();
  const Command command =
      line.add("compare", "Put saved results side by side, with ratios to the first",
               [arguments] { return run_compare(*arguments); });
  command.option("RESULT", "", arguments->files,
                 "Files that --json saved; the first is the baseline");
  command.require("RESULT");
  command.option("--fail-below", "SHARE", arguments->fail_below,
                 "Exit with 1 if a figure is under this share of the baseline's, and with 3 if it "
                 "may be: 0.95 or 95%");
  arguments->outputs.declare(command);
  command.footer("Example:\n  gpudyno compare before.json after.json --fail-below 0.95");
}

}  // namespace gpudyno
