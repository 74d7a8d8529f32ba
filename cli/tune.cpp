#include "cli/all_tools.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/output_file.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/run/limit.hpp"
#include "tune/problem/files.hpp"
#include "tune/problem/starter/starter.hpp"
#include "tune/run/records.hpp"
#include "tune/run/target.hpp"
#include "tune/winners/saving.hpp"
#include "view/progress.hpp"

namespace gpudyno::tune {
namespace {

struct TuneArguments {
  std::string problem;
  std::optional<std::string> device;
  std::optional<std::string> budget;
  std::optional<std::string> only;
  std::optional<std::string> winners;
  std::vector<std::string> sizes;
  bool list = false;
  bool init = false;
  bool flags = false;
  bool fresh = false;
  Outputs outputs;
};

Exit write_starter(const std::filesystem::path& source) {
  const std::string text = starting_problem(source);
  const std::string name = std::filesystem::path(source).replace_extension(".toml");
  if (std::filesystem::exists(name)) {
    refuse_input(formatted("'{}' is there already; move it away to start again", name));
  }
  write_whole_file(name, text);
  write_whole_file("-", printable(formatted("Wrote {}. Look it over, then run: gpudyno tune {}",
                                            name, shell_words({name}))) +
                            "\n");
  return Exit::fine;
}

Exit print_space(const SweepPlan& plan) {
  OutputFile out("-");
  std::string text = formatted("{} of {}\n", count_of(plan.valid.size(), "valid configuration"),
                               plan.problem.space.combinations());
  for (const Configuration one : plan.valid) {
    text += printable(spell_configuration(plan.problem, one)) + "\n";
    if (text.size() > 64 * KiB) out.write(std::exchange(text, ""));
  }
  out.write(text);
  out.commit();
  return Exit::fine;
}

SweepPlan read_plan(const TuneArguments& arguments) {
  const auto started = std::chrono::steady_clock::now();
  if (is_kernel_source(arguments.problem)) {
    refuse_input(formatted("'{0}' is a kernel; 'gpudyno tune --init {0}' writes its problem file",
                           arguments.problem));
  }
  SweepPlan plan{.problem = parse_problem(
                     {arguments.problem, read_file(arguments.problem, MiB), arguments.sizes}),
                 .started = started,
                 .fresh = arguments.fresh};
  plan.valid = list_configurations(plan.problem);
  plan.budget = tightest_budget(
      arguments.budget ? std::vector{*arguments.budget} : plan.problem.budgets, plan.valid.size());
  if (arguments.only) {
    plan.only = parse_configuration(plan.problem, *arguments.only);
    if (!std::ranges::binary_search(plan.valid, *plan.only)) {
      refuse_input(formatted("{} does not meet the problem's conditions; --list shows what does",
                             spell_configuration(plan.problem, *plan.only)));
    }
  }
  return plan;
}

/// A file that could not take the winner is met before the sweep, not after it.
std::filesystem::path prepare_winners(const TuneArguments& arguments) {
  const std::filesystem::path file = arguments.winners.value_or(usual_winners_file());
  if (arguments.only) return file;
  if (file == "-") refuse_input("--winners takes a file, which is read as well as written");
  std::error_code met_below;
  if (!arguments.winners) std::filesystem::create_directories(file.parent_path(), met_below);
  require_writable(file);
  read_winners(file);
  return file;
}

/// Sweeps, saves any winner and shows the result.
Exit sweep_and_report(TuneArguments& arguments, const SweepPlan& plan, Supervisor& supervisor,
                      const std::filesystem::path& winners) {
  Result result = describe_machine("tune", {{plan.device}});
  Progress progress;
  const Swept swept = run_sweep(plan, supervisor, [&](double share, const std::string& label) {
    progress.show(share, label);
  });
  progress.clear();
  result.complete = !interrupted();
  add_sweep(result, plan, swept);
  judge(result);

  // The winner is saved first, as a closed pipe ends the program; a failure must not cost the rest.
  std::exception_ptr unsaved;
  std::string note;
  try {
    note = update_winners(winners, plan, swept);
  } catch (const Error&) {
    unsaved = std::current_exception();
  }
  Renderings renderings = renderings_of(result, render_terminal);
  renderings.t4 = [&] { return render_t4(plan, swept); };
  if (arguments.flags) {
    std::fputs(renderings.terminal(Style::of(stderr)).c_str(), stderr);
  } else {
    arguments.outputs.write(renderings);
  }
  for (const std::string& gap : unchecked_sizes(plan.problem, swept)) say("warning: " + gap);
  if (!note.empty()) say(note);
  if (unsaved) std::rethrow_exception(unsaved);
  if (!result.complete && !plan.only) std::fputs("The same command goes on from here.\n", stderr);
  return exit_for(result.verdict);
}

Exit print_flags(const SweepPlan& plan, const Winner& winner) {
  if (plan.problem.space.parameters()[0].choices.size() > 1) {
    say("the winning kernel is " + winner.variant);
  }
  std::vector<std::string> flags = winner.flags;
  std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with("-D"); });
  flags.insert(flags.end(), winner.macro_flags.begin(), winner.macro_flags.end());
  write_whole_file("-", shell_words(flags) + "\n");
  return Exit::fine;
}

Exit tune_on_device(TuneArguments& arguments, SweepPlan& plan) {
  const std::filesystem::path winners = prepare_winners(arguments);
  std::vector<std::string> inputs{arguments.problem, winners};
  for (const auto& [path, digest] : plan.sources.files) inputs.push_back(path);
  for (const auto& file : plan.problem.data_files()) inputs.push_back(file);
  arguments.outputs.prepare(inputs);
  catch_interrupts();
  Supervisor supervisor;
  const auto device = choose_target(through(supervisor), plan.problem.language, arguments.device);
  if (!device) return Exit::interrupted;
  plan.device = *device;
  plan.measure_limit = [&](const Spec& spec, const std::string& type) {
    return measure_limit(supervisor, spec, type);
  };
  plan.compiler = compiler_of(plan.device);
  if (!arguments.flags) return sweep_and_report(arguments, plan, supervisor, winners);

  const std::optional<Winner> saved = saved_winner(winners, plan);
  const bool outdated = saved && !is_of_problem(*saved, plan.problem);
  if (outdated)
    say(formatted("{} has changed since the winner was saved; tuning again", arguments.problem));
  if (plan.fresh || !saved || outdated) {
    const Exit exit = sweep_and_report(arguments, plan, supervisor, winners);
    if (exit != Exit::fine) return exit;
  }
  const std::optional<Winner> winner = saved_winner(winners, plan);
  if (!winner) refuse_input("the source changed during the sweep; run it again");
  return print_flags(plan, *winner);
}

Exit run_tune(TuneArguments& arguments) {
  if (arguments.init) return write_starter(arguments.problem);
  SweepPlan plan = read_plan(arguments);
  if (arguments.list) return print_space(plan);
  if (!plan.problem.obstacle.empty()) refuse_input(plan.problem.obstacle);
  plan.sources = read_sources(plan.problem);
  for (const std::string& warning : plan.problem.warnings) say("warning: " + warning);
  for (const std::string& name : idle_parameters(plan.problem, plan.sources)) {
    say("warning: nothing uses the parameter " + name);
  }
  return tune_on_device(arguments, plan);
}

}  // namespace
}  // namespace gpudyno::tune

namespace gpudyno {

void add_tune_command(CommandLine& line) {
  const auto arguments = std::make_shared<tune::TuneArguments>();
  const Command command =
      line.add("tune", "Find the fastest version of your kernel that is still right",
               [arguments] { return tune::run_tune(*arguments); });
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
  command.option("--only", "NAME=VALUE,...", arguments->only,
                 "Check and time one configuration, as for a profiler");
  command.flag("--flags", arguments->flags,
               "Print the saved winner as -D flags; tune first if there is none for this problem");
  command.flag("--fresh", arguments->fresh, "Start again instead of resuming");
  command.option("--winners", "FILE", arguments->winners,
                 "Where winners are saved (default: ~/.local/share/gpudyno/winners.json)");
  arguments->outputs.declare(command);
  command.option("--t4", "FILE", arguments->outputs.t4, "Save the sweep in the T4 format");
  for (const char* mode : {"--list", "--init", "--flags"}) {
    for (const char* other : {"--only", "--json", "--csv", "--html", "--t4"})
      command.exclude(mode, other);
  }
  command.footer(
      "A problem file runs its kernel as your own code: tune only what you would run.\n\n"
      "Examples:\n"
      "  gpudyno tune --init saxpy.cu\n"
      "  gpudyno tune saxpy.toml --budget 60s --html sweep.html\n"
      "  nvcc $(gpudyno tune saxpy.toml --flags) -c saxpy.cu");
}

}  // namespace gpudyno
