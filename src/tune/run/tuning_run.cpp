#include "tune/run/tuning_run.hpp"

#include <algorithm>
#include <deque>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "tune/compile/compilers.hpp"
#include "tune/compile/signature.hpp"
#include "tune/run/cache.hpp"
#include "tune/run/trials.hpp"

namespace gpudyno::tune {
namespace {

/// A build's own name covers its macros and flags.
std::string builds_key(const SweepPlan& plan) {
  std::vector<std::string> parts{plan.compiler, plan.device.name, plan.device.architecture};
  for (const auto& [path, digest] : plan.sources.files) parts.push_back(path + digest);
  return joined(parts, "\n");
}

/// With the key of its folder, all that an outcome depends on.
std::string journal_name(const SweepPlan& plan) {
  const auto& [path, text, sizes] = plan.problem.file;
  std::vector<std::string> parts{std::filesystem::absolute(path).lexically_normal(),
                                 text,
                                 joined(sizes, "\n"),
                                 plan.device.id,
                                 plan.device.uuid,
                                 plan.device.driver};
  for (const auto& file : plan.problem.data_files()) {
    std::error_code no_file;
    const auto written = std::filesystem::last_write_time(file, no_file);
    parts.push_back(std::to_string(written.time_since_epoch().count()));
  }
  return digest_of(joined(parts, "\n")) + ".journal";
}

class Sweep {
 public:
  Sweep(const SweepPlan& plan, Supervisor& supervisor, ShowProgress progress)
      : plan_(&plan),
        problem_(&plan.problem),
        supervisor_(&supervisor),
        progress_(std::move(progress)),
        folder_(cache_folder(builds_key(plan))),
        typedefs_(plan.sources.code),
        compilers_(plan.device, folder_),
        trials_(supervisor, plan.problem),
        schedule_(plan.problem.space, plan.valid, plan.budget, 1) {}

  Swept whole_space() && {
    resume();
    // A GPU's limits are measured while the first builds are made; a CPU's need its cores.
    if (plan_->device.gpu) look_ahead();
    progress_(0, "measuring the device's limits");
    swept_.limits = find_limits(plan_->measure_limit, plan_->device, *problem_,
                                plan_->fresh ? Measuring::always : Measuring::if_old);
    while (!interrupted() && !out_of_time()) {
      look_ahead();
      if (ahead_.empty()) break;
      if (ahead_.front().build.wait_for(std::chrono::milliseconds(20)) !=
          std::future_status::ready) {
        continue;
      }
      const Configuration configuration = ahead_.front().configuration;
      ahead_.pop_front();
      show(configuration);
      settle(configuration);
      if (const Outcome* outcome = standings().find(configuration)) learn(*outcome);
    }
    progress_(1, "racing the finalists");
    while (!interrupted() && !race(standings().finalists())) {
    }
    if (!interrupted()) journal_->discard();
    return std::move(swept_);
  }

  Swept one(Configuration configuration) && {
    swept_.limits = find_limits(plan_->measure_limit, plan_->device, *problem_, Measuring::never);
    show(configuration);
    // It runs before the baseline, whose kernel has the same name, so that a profiler meets it
    // first.
    settle(configuration);
    const Outcome* own = standings().find(configuration);
    if (own == nullptr || !own->correct()) return std::move(swept_);
    if (!problem_->has_reference()) {
      swept_.standings = {};
      for (const Configuration other : plan_->valid) {
        if (standings().baseline() == nullptr && !interrupted()) settle(other);
      }
      settle(configuration);
      own = standings().find(configuration);
    }
    if (own != nullptr && own->correct()) race({configuration});
    return std::move(swept_);
  }

 private:
  struct Pending {
    Configuration configuration;
    std::shared_future<Build> build;
  };

  [[nodiscard]] const Standings& standings() const { return swept_.standings; }

  [[nodiscard]] double spent() const {
    const std::chrono::duration<double> own = std::chrono::steady_clock::now() - plan_->started;
    return own.count() + (journal_ ? journal_->earlier_seconds() : 0);
  }

  /// Some of the time is kept for the final, and the baseline is tried whatever the budget.
  [[nodiscard]] bool out_of_time() const {
    const std::optional<double> budget = plan_->budget.seconds;
    if (!budget || standings().all().empty()) return false;
    const double final = 0.5 + 40 * standings().best_seconds().value_or(0);
    return spent() + std::min(final, *budget / 4) > *budget;
  }

  void resume() {
    journal_.emplace(folder_ / journal_name(*plan_));
    if (plan_->fresh) journal_->discard();
    for (const Outcome& outcome : journal_->earlier()) swept_.standings.record(outcome);
    for (const Outcome& outcome : standings().all()) learn(outcome);
    swept_.resumed = standings().all().size();
  }

  void learn(const Outcome& outcome) {
    schedule_.learn(outcome.configuration,
                    outcome.correct() ? std::optional(outcome.median()) : std::nullopt);
  }

  std::shared_future<Build> build_of(Configuration configuration) {
    return compilers_.start(recipe_for(*problem_, plan_->sources, configuration));
  }

  /// Compilers would disturb the times of a CPU, so there the two take turns.
  void look_ahead() {
    const bool in_turns = !plan_->device.gpu;
    if (in_turns && !ahead_.empty()) return;
    const std::size_t width = compilers_.width();
    while (ahead_.size() < std::min(schedule_.lookahead(width), in_turns ? 2 * width : SIZE_MAX)) {
      const std::optional<Configuration> next = schedule_.next();
      if (!next) break;
      ahead_.push_back({*next, build_of(*next)});
    }
    if (!in_turns) return;
    for (const Pending& pending : ahead_) pending.build.wait();
  }

  void show(Configuration configuration) const {
    const std::size_t tried = standings().all().size();
    const std::optional<double> best = standings().best_seconds();
    progress_(std::max(static_cast<double>(tried) / static_cast<double>(schedule_.most_tries()),
                       spent() / plan_->budget.seconds.value_or(HUGE_VAL)),
              formatted("{} of {}{}: {}", tried + 1, schedule_.most_tries(),
                        best ? ", best " + format_seconds(*best) : ", none right yet",
                        spell_configuration(*problem_, configuration)));
  }

  /// For a compiler's message that one of the sizes is undeclared.
  [[nodiscard]] std::string size_advice(const std::string& error) const {
    for (const auto& [name, value] : problem_->size_params()) {
      if (std::ranges::count(problem_->operands, name, &Operand::name) > 0) continue;
      if (error.find(formatted("undeclared identifier '{}'", name)) == std::string::npos &&
          error.find(formatted("identifier \"{}\" is undefined", name)) == std::string::npos)
        continue;
      return formatted(". A size is no macro: move it to [tune], as {} = [{}]", name,
                       to_string(value));
    }
    return "";
  }

  /// Why a build cannot be launched, or nothing. Until one has fitted, arguments that do not fit
  /// are taken for the problem file's mistake.
  std::string objection_to(const Build& build, Configuration configuration) {
    if (build.flags_refused) refuse_input(problem_->flags_origin + ": " + build.error);
    if (!build.error.empty())
      return "it does not compile: " + build.error + size_advice(build.error);
    for (std::size_t i = 0; i < build.kernels.size(); ++i) {
      const auto& parameters = build.kernels[i].parameters;
      const bool reference = i > 0;
      const std::string mismatch =
          parameters
              ? signature_mismatch(problem_->operands, typedefs_.resolved(*parameters), reference)
              : "";
      if (mismatch.empty()) continue;
      if (some_fitted_ || swept_.resumed > 0) return "the arguments do not fit: " + mismatch;
      refuse_input(formatted(
          "{}: the arguments do not fit {}: {}", problem_->arguments_origin,
          reference ? problem_->reference : problem_->subject(configuration).variant, mismatch));
    }
    some_fitted_ = true;
    return "";
  }

  /// A launch that takes a hundred times the best is hopeless, if not hung. An OpenCL driver may
  /// finish compiling within it.
  [[nodiscard]] double deadline_seconds(Configuration configuration) const {
    constexpr double under_a_profiler = 3600;
    if (plan_->only == configuration) return under_a_profiler;
    if (problem_->timeout_seconds) return *problem_->timeout_seconds;
    const Outcome* baseline = standings().baseline();
    if (baseline == nullptr) return 30;
    return std::ceil(std::max({plan_->device.is_cuda() ? 5.0 : 15.0,
                               100 * standings().best_seconds().value(), 10 * baseline->median()}));
  }

  /// Returns whether all came back right.
  bool order_trial(const std::vector<Configuration>& configurations, bool final) {
    const auto candidate = [&](Configuration one) { return Candidate{one, build_of(one).get()}; };
    const Outcome* baseline = standings().baseline();
    TrialOrder order{
        .problem = problem_->file,
        .device = plan_->device,
        .oracle = candidate(baseline != nullptr ? baseline->configuration : configurations[0]),
        .final = final,
        .best_seconds = plan_->only ? std::nullopt : standings().best_seconds(),
        .deadline_seconds = deadline_seconds(configurations[0])};
    for (const Configuration one : configurations) order.candidates.push_back(candidate(one));
    const std::vector<Outcome> outcomes = trials_.run(order);
    for (const Outcome& outcome : outcomes) record(outcome);
    return !outcomes.empty() && std::ranges::all_of(outcomes, &Outcome::correct);
  }

  void record(Outcome outcome) {
    const Build build = build_of(outcome.configuration).get();
    outcome.compile_seconds = build.seconds;
    if (!build.kernels.empty()) outcome.resources = build.kernels.front().resources;
    swept_.standings.record(outcome);
    if (journal_) journal_->add(outcome, spent());
  }

  /// Leaves the configuration with an outcome, unless interrupted.
  void settle(Configuration configuration) {
    const Build build = build_of(configuration).get();
    if (interrupted()) return;
    const std::string objection = objection_to(build, configuration);
    if (!objection.empty()) record({configuration, Ending::compile, objection});
    // A trial ends without its outcome if it is the oracle that fails.
    while (standings().find(configuration) == nullptr && !interrupted()) {
      order_trial({configuration}, false);
    }
  }

  /// Returns false if a finalist has dropped out, so that others may deserve a place.
  bool race(std::vector<Configuration> finalists) {
    if (!finalists.empty() && !order_trial(finalists, true)) return false;
    std::ranges::sort(finalists, {},
                      [&](Configuration one) { return standings().find(one)->median(); });
    swept_.finalists = std::move(finalists);
    return true;
  }

  const SweepPlan* plan_;
  const TuningProblem* problem_;
  Supervisor* supervisor_;
  ShowProgress progress_;
  std::filesystem::path folder_;
  Typedefs typedefs_;
  Compilers compilers_;
  Trials trials_;
  Schedule schedule_;
  std::optional<Journal> journal_;
  std::deque<Pending> ahead_;
  bool some_fitted_ = false;
  Swept swept_;
};

}  // namespace

Swept run_sweep(const SweepPlan& plan, Supervisor& supervisor, const ShowProgress& progress) {
  Sweep sweep(plan, supervisor, progress);
  return plan.only ? std::move(sweep).one(*plan.only) : std::move(sweep).whole_space();
}

}  // namespace gpudyno::tune
