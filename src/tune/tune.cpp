#include "tune/tune.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/output_file.hpp"
#include "core/text.hpp"
#include "tune/problem/files.hpp"
#include "tune/run/records.hpp"
#include "tune/run/target.hpp"
#include "tune/winners/saving.hpp"

namespace gpudyno::tune {
namespace {

TuningPlan read_plan(const TuneRequest& request) {
  const auto started = std::chrono::steady_clock::now();
  if (is_kernel_source(request.problem)) {
    refuse_input(formatted("'{0}' is a kernel; 'gpudyno tune --init {0}' writes its problem file",
                           request.problem));
  }
  TuningPlan plan{
      .problem = parse_problem(
          {request.problem,
           read_file(request.problem, ending_of(request.problem) == callable_ending ? GiB : MiB),
           request.sizes}),
      .started = started,
      .fresh = request.fresh};
  plan.valid = list_configurations(plan.problem);
  plan.budget = tightest_budget(
      request.budget ? std::vector{*request.budget} : plan.problem.budgets, plan.valid.size());
  if (request.only) {
    plan.only = parse_configuration(plan.problem, *request.only);
    if (!std::ranges::binary_search(plan.valid, *plan.only)) {
      refuse_input(formatted("{} does not meet the problem's conditions; --list shows what does",
                             spell_configuration(plan.problem, *plan.only)));
    }
  }
  if (plan.problem.python && plan.problem.python->check) plan.only = plan.valid.front();
  return plan;
}

/// A file that could not take the winner is met before the tuning run, not after it.
std::filesystem::path prepare_winners(const TuneRequest& request, const TuningPlan& plan) {
  const std::filesystem::path file = request.winners.value_or(usual_winners_file());
  if (plan.only) return file;
  if (file == "-") refuse_input("--winners takes a file, which is read as well as written");
  std::error_code met_below;
  if (!request.winners) std::filesystem::create_directories(file.parent_path(), met_below);
  require_writable(file);
  read_winners(file);
  return file;
}

/// Returns the names of all that the run reads.
std::vector<std::string> read_inputs(TuningPlan& plan, const TuneRequest& request) {
  const TuningProblem& problem = plan.problem;
  if (!problem.obstacle.empty()) refuse_input(problem.obstacle);
  plan.sources = read_sources(problem);
  for (const std::string& warning : problem.warnings) request.warn("warning: " + warning);
  for (const std::string& name : idle_parameters(problem, plan.sources)) {
    request.warn("warning: nothing uses the parameter " + name);
  }
  std::vector<std::string> inputs{request.problem};
  for (const auto& [path, digest] : plan.sources.files) inputs.push_back(path);
  for (const std::filesystem::path& file : problem.data_files()) {
    inputs.push_back(std::filesystem::absolute(file).lexically_normal());
    // A file that is missing is met, with its line, when the data is made.
    plan.data_files[inputs.back()] = digest_of_file(file).value_or("");
  }
  return inputs;
}

/// Python starts this process in a session of its own, so its end has to be asked for.
bool follow_caller(std::int64_t caller) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  return getppid() == caller;
}

}  // namespace

Result tune(const TuneRequest& request, TuneExtras& extras) {
  const auto plan = std::make_shared<TuningPlan>(read_plan(request));
  std::vector<std::string> inputs = read_inputs(*plan, request);
  const std::filesystem::path winners = prepare_winners(request, *plan);
  inputs.push_back(winners);
  request.before_work(inputs);
  if (plan->problem.python && !follow_caller(plan->problem.python->caller))
    return {.complete = false};
  extras.several_kernels = plan->problem.space.parameters()[0].choices.size() > 1;

  Supervisor supervisor;
  const auto device = choose_target(through(supervisor), plan->problem.language, request.device);
  if (!device) return {.complete = false};
  plan->device = *device;
  plan->compiler = plan->problem.python ? plan->problem.python->libraries : compiler_of(*device);
  plan->measure_limit = [&](const Spec& spec, const std::string& type) {
    return request.measure_limit ? request.measure_limit(supervisor, spec, type) : std::nullopt;
  };
  Result result = describe_machine("tune", {{*device}});
  if (request.unless_saved && !request.fresh) extras.winner = saved_winner(winners, *plan);
  if (extras.winner) {
    const std::string change = change_since(*extras.winner, *plan);
    if (change.empty()) return result;
    request.warn(change + "; tuning again");
    extras.winner.reset();
  }

  const auto tuned =
      std::make_shared<TuningOutcome>(run_tuning(*plan, supervisor, request.progress));
  result.complete = !interrupted();
  if (!tuned->compiler.empty()) plan->compiler = tuned->compiler;
  add_tuning_run(result, *plan, *tuned);
  extras.t4 = [plan, tuned] { return render_t4(*plan, *tuned); };
  for (const std::string& gap : unchecked_sizes(plan->problem, *tuned)) {
    extras.notes.push_back("warning: " + gap);
  }
  // A failure to save must not cost the result.
  try {
    const std::string note = update_winners(winners, *plan, *tuned);
    if (!note.empty()) extras.notes.push_back(note);
    if (request.unless_saved && !tuned->finalists.empty())
      extras.winner = saved_winner(winners, *plan);
  } catch (const Error&) {
    extras.unsaved = std::current_exception();
  }
  return result;
}

void list_space(const TuneRequest& request, const std::function<void(const std::string&)>& line) {
  const TuningPlan plan = read_plan(request);
  line(formatted("{} of {}", count_of(plan.valid.size(), "valid configuration"),
                 plan.problem.space.combinations()));
  for (const Configuration one : plan.valid) line(spell_configuration(plan.problem, one));
}

std::string flags_of(const Winner& winner) {
  std::vector<std::string> flags = winner.flags;
  std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with("-D"); });
  flags.insert(flags.end(), winner.macro_flags.begin(), winner.macro_flags.end());
  return shell_words(flags);
}

}  // namespace gpudyno::tune
