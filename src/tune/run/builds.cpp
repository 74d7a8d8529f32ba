#include "tune/run/builds.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "tune/compile/host_reference.hpp"
#include "tune/messages.hpp"

namespace gpudyno::tune {
namespace {

/// For a compiler's message that one of the sizes is undeclared.
std::string size_advice(const TuningProblem& problem, const std::string& error) {
  for (const auto& [name, value] : problem.size_params()) {
    if (std::ranges::count(problem.operands, name, &Operand::name) > 0) continue;
    if (error.find(formatted("undeclared identifier '{}'", name)) == std::string::npos &&
        error.find(formatted("identifier \"{}\" is undefined", name)) == std::string::npos)
      continue;
    return formatted(". A size is no macro: move it to [tune], as {} = [{}]", name,
                     to_string(value));
  }
  return "";
}

}  // namespace

Builds::Builds(const TuningPlan& plan, const std::filesystem::path& folder)
    : plan_(&plan),
      problem_(&plan.problem),
      typedefs_(plan.sources.code),
      compilers_(plan.device, folder, plan.problem.python) {
  if (!problem_->has_host_reference()) return;
  host_reference_ = compilers_.start(host_recipe_for(*problem_, plan.sources, plan.valid.front()));
}

std::shared_future<Build> Builds::start(Configuration configuration, double deadline_seconds,
                                        const Params& sizes) {
  if (!problem_->python)
    return compilers_.start(recipe_for(*problem_, plan_->sources, configuration));
  const auto [known, is_new] = warmed_.try_emplace({configuration, sizes});
  if (!is_new) return known->second;
  // The first is tried at once, so that a mistake in the problem shows before the rest are built.
  if (sizes.empty() && configuration == plan_->only.value_or(plan_->valid.front())) {
    std::promise<Build> nothing;
    nothing.set_value({});
    return known->second = nothing.get_future();
  }
  return known->second =
             compilers_.warm_up(encode(TrialOrder{.problem = problem_->file,
                                                  .device = plan_->device,
                                                  .oracle = {configuration},
                                                  .trial = Trial{.sizes = sizes},
                                                  .deadline_seconds = deadline_seconds}));
}

Build Builds::get(Configuration configuration, const Params& sizes) {
  if (problem_->python && !warmed_.contains({configuration, sizes})) return {};
  return start(configuration, 0, sizes).get();
}

void Builds::wait() const {
  for (const auto& [key, build] : warmed_) build.wait();
}

std::vector<Operand> Builds::operands_of(std::size_t kernel) const {
  std::vector<Operand> operands;
  for (const std::size_t position : kernel < problem_->launches.size()
                                        ? problem_->launches[kernel].arguments
                                        : problem_->reference_arguments()) {
    operands.push_back(problem_->operands[position]);
  }
  return operands;
}

std::optional<Evaluation> Builds::objection_to(Configuration configuration, bool resumed) {
  const Build build = get(configuration);
  if (interrupted()) return std::nullopt;
  if (!build.crash.empty())
    return Evaluation{configuration, build.hung ? Ending::timeout : Ending::runtime, build.crash};
  if (build.flags_refused) refuse_input(problem_->flags_origin + ": " + build.error);
  if (!build.error.empty()) {
    return Evaluation{configuration, Ending::compile,
                      "it does not compile: " + build.error + size_advice(*problem_, build.error)};
  }
  for (std::size_t i = 0; i < build.kernels.size(); ++i) {
    const auto& parameters = build.kernels[i].parameters;
    if (!parameters) continue;
    const bool reference = i == problem_->launches.size();
    std::vector<Operand> operands = operands_of(i);
    // A later launch may only read what an earlier one wrote.
    for (Operand& operand : operands) {
      if (!reference && problem_->launches.size() > 1 && operand.is_output())
        operand.role = Role::in;
    }
    const std::string mismatch =
        signature_mismatch(operands, typedefs_.resolved(*parameters), reference);
    if (mismatch.empty()) continue;
    if (some_fitted_ || resumed)
      return Evaluation{configuration, Ending::compile, "the arguments do not fit: " + mismatch};
    std::string kernel = reference ? problem_->reference : problem_->launches[i].kernel;
    if (i == 0) kernel = problem_->subject(configuration).variant;
    refuse_input(formatted("{}: the arguments do not fit {}: {}",
                           reference ? problem_->arguments_origin : problem_->launches[i].origin,
                           kernel, mismatch));
  }
  some_fitted_ = some_fitted_ || !problem_->python;
  return std::nullopt;
}

void Builds::require_fit(const Evaluation& outcome, bool resumed) {
  if (outcome.misfit && !some_fitted_ && !resumed) {
    refuse_input(formatted("with {}, {}", spell_configuration(*problem_, outcome.configuration),
                           outcome.reason));
  }
  some_fitted_ = some_fitted_ || outcome.correct() || outcome.ending == Ending::correctness;
}

void Builds::add_reference(TrialOrder& order) {
  if (problem_->has_host_reference()) {
    order.host_reference = host_reference_.get();
    if (order.host_reference->error.empty() || interrupted()) return;
    refuse_input(formatted("{}: the call of the reference does not compile: {}",
                           problem_->reference_origin, order.host_reference->error));
  }
  const std::vector<CompiledKernel>& kernels = order.oracle.build.kernels;
  if (kernels.size() <= problem_->launches.size() || !kernels.back().parameters) return;
  const std::vector<std::string> parameters = typedefs_.resolved(*kernels.back().parameters);
  const std::vector<Operand> operands = operands_of(problem_->launches.size());
  for (std::size_t i = 0; i < std::min(operands.size(), parameters.size()); ++i) {
    if (takes_unwidened(operands[i], parameters[i])) order.unwidened.push_back(operands[i].name);
  }
}

}  // namespace gpudyno::tune
