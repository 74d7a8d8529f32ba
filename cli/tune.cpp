#include "cli/all_tools.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/output_file.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/run/limit.hpp"

#include "tune/problem/starter/starter.hpp"
#include "tune/run/records.hpp"
#include "tune/tune.hpp"
#include "view/progress.hpp"

namespace gpudyno::tune {
namespace {

struct TuneArguments : TuneRequest {
  bool list = false;
  bool init = false;
  std::optional<std::string> kernel;
  Outputs outputs;
};

Exit write_starter(const std::filesystem::path& source, const std::optional<std::string>& kernel) {
  const auto [text, doubts] = starting_problem(source, kernel.value_or(""));
  std::string name = std::filesystem::path(source).replace_extension(".toml");
  if (kernel && std::filesystem::exists(name))
    name = std::filesystem::path(source).replace_extension(*kernel + ".toml");
  if (std::filesystem::exists(name)) {
    refuse_input(formatted("'{}' is there already; move it away to start again", name));
  }
  write_whole_file(name, text);
  std::string said = printable(formatted("Wrote {}. Look it over, then run: gpudyno tune {}", name,
                                         shell_words({name}))) +
                     "\n";
  for (const std::string& doubt : doubts) said += "  " + printable(doubt) + "\n";
  write_whole_file("-", said);
  return Exit::fine;
}

bool is_for_python(const TuneRequest& request) {
  return request.problem.ends_with(callable_ending);
}

Exit print_space(const TuneRequest& request) {
  OutputFile out("-");
  std::string text;
  list_space(request, [&](const std::string& line) {
    text += printable(line) + "\n";
    if (text.size() > 64 * KiB) out.write(std::exchange(text, ""));
  });
  out.write(text);
  out.commit();
  return Exit::fine;
}

Exit show_tuning(const TuneArguments& arguments, Result& result, const TuneExtras& extras) {
  judge(result);
  Renderings renderings = renderings_of(result, render_terminal);
  renderings.t4 = extras.t4;
  if (arguments.unless_saved) {
    std::fputs(renderings.terminal(Style::of(stderr)).c_str(), stderr);
  } else {
    arguments.outputs.write(renderings);
  }
  for (const std::string& note : extras.notes) say(note);
  if (extras.unsaved) std::rethrow_exception(extras.unsaved);
  if (!result.complete && !arguments.only && !is_for_python(arguments))
    std::fputs("The same command goes on from here.\n", stderr);
  return exit_for(result.verdict);
}

Exit run_tune(TuneArguments& arguments) {
  if (arguments.init) return write_starter(arguments.problem, arguments.kernel);
  if (arguments.kernel)
    refuse_input("--kernel goes with --init; a problem file names its own kernel");
  if (arguments.list) return print_space(arguments);
  Progress progress;
  arguments.measure_limit = measure_limit;
  arguments.progress = [&](double share, const std::string& label) { progress.show(share, label); };
  arguments.warn = say;
  arguments.before_work = [&](const std::vector<std::string>& inputs) {
    arguments.outputs.prepare(inputs);
    catch_interrupts();
  };
  TuneExtras extras;
  Result result = tune(arguments, extras);
  progress.clear();
  Exit exit = result.complete ? Exit::fine : Exit::interrupted;
  if (!result.tunings.empty()) exit = show_tuning(arguments, result, extras);
  if (!arguments.unless_saved || exit != Exit::fine) return exit;

  if (!extras.winner) refuse_input("the source changed during the tuning run; run it again");
  if (extras.several_kernels) say("the winning kernel is " + extras.winner->variant);
  write_whole_file("-", flags_of(*extras.winner) + "\n");
  return Exit::fine;
}

/// Python raises what went wrong, and so reads it from a file. Standard error stays the user's.
Exit run_for_python(TuneArguments& arguments) try {
  return run_tune(arguments);
} catch (const Error& error) {
  write_whole_file(arguments.problem + ".error", error.what());
  return error.kind() == Error::Kind::input ? Exit::bad_input : Exit::inconclusive;
}

}  // namespace
}  // namespace gpudyno::tune

namespace gpudyno {

void add_tune_command(CommandLine& line) {
  const auto arguments = std::make_shared<tune::TuneArguments>();
  const Command command =
      line.add("tune", "Find the fastest version of your kernel that is still right", [arguments] {
        return tune::is_for_python(*arguments) ? tune::run_for_python(*arguments)
                                               : tune::run_tune(*arguments);
      });
  command.option("PROBLEM", "", arguments->problem, "A TOML or T1 file; with --init, a kernel");
  command.require("PROBLEM");
  command.option("--device", "ID", arguments->device,
                 "cuda:N, opencl:N or a UUID (default: the first GPU that runs the source)");
  command.option("--budget", "LIMIT", arguments->budget,
                 "Search for a time (60s), a number of tries (200) or a share (5%)");
  command.option("--size", "NAME=VALUE,...", arguments->sizes,
                 "Replace some of the problem's sizes");
  command.flag("--list", arguments->list, "Count and list the valid configurations, and stop");
  command.flag("--init", arguments->init, "Write a starting problem file beside a .cu or .cl file");
  command.option("--kernel", "NAME", arguments->kernel,
                 "With --init, the kernel (default: the first)");
  command.option("--only", "NAME=VALUE,...", arguments->only,
                 "Check, time and referee one configuration");
  command.flag("--flags", arguments->unless_saved,
               "Print the saved winner as -D flags; tune first if there is none for this problem");
  command.flag("--fresh", arguments->fresh, "Start again instead of resuming");
  command.option("--winners", "FILE", arguments->winners,
                 "Where winners are saved (default: ~/.local/share/gpudyno/winners.json)");
  arguments->outputs.declare(command);
  command.option("--t4", "FILE", arguments->outputs.t4, "Save the tuning run in the T4 format");
  for (const char* mode : {"--list", "--init", "--flags"}) {
    for (const char* other : {"--only", "--json", "--csv", "--html", "--t4"})
      command.exclude(mode, other);
  }
  command.footer(
      "A problem file runs its kernel as your own code: tune only what you would run.\n\n"
      "Examples:\n"
      "  gpudyno tune --init saxpy.cu\n"
      "  gpudyno tune saxpy.toml --budget 60s --html tuning.html\n"
      "  nvcc $(gpudyno tune saxpy.toml --flags) -c saxpy.cu");
}

}  // namespace gpudyno
