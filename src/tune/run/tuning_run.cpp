#include "tune/run/tuning_run.hpp"

#include <algorithm>
#include <deque>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "tune/compile/compilers.hpp"
#include "tune/compile/signature.hpp"
#include "tune/messages.hpp"
#include "tune/run/cache.hpp"
#include "tune/run/sanitizer.hpp"
#include "tune/run/trials.hpp"

namespace gpudyno::tune {
namespace {

/// A build's own name covers its macros and flags.
std::string builds_key(const TuningPlan& plan) {
  std::vector<std::string> parts{plan.compiler, plan.device.name, plan.device.architecture};
  for (const auto& [path, digest] : plan.sources.files) parts.push_back(path + digest);
  return joined(parts, "\n");
}

/// With the key of its folder, all that an outcome depends on.
std::string journal_name(const TuningPlan& plan) {
  const auto& [path, text, sizes] = plan.problem.file;
  std::vector<std::string> parts{std::filesystem::absolute(path).lexically_normal(),
                                 text,
                                 joined(sizes, "\n"),
                                 plan.device.id,
                                 plan.device.uuid,
                                 plan.device.driver};
  for (const auto& [file, digest] : plan.data_files) parts.push_back(digest);
  return digest_of(joined(parts, "\n")) + ".journal";
}

class TuningRun final : TrialRunner {
 public:
  TuningRun(const TuningPlan& plan, Supervisor& supervisor, ShowProgress progress)
      : plan_(&plan),
        problem_(&plan.problem),
        supervisor_(&supervisor),
        progress_(std::move(progress)),
        folder_(cache_folder(builds_key(plan))),
        typedefs_(plan.sources.code),
        compilers_(plan.device, folder_),
        trials_(supervisor, plan.problem),
        sanitizer_(plan.device, folder_),
        referee_(plan.problem, *this),
        schedule_(plan.problem.space, plan.valid, plan.budget, 1) {}

  TuningOutcome whole_space() && {
    resume();
    // A GPU's limits are measured while the first builds are made; a CPU's need its cores.
    if (plan_->device.gpu) look_ahead();
    start_sanitizer();
    progress_(0, "measuring the device's limits");
    tuned_.limits = find_limits(plan_->measure_limit, plan_->device, *problem_,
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
      if (const Evaluation* outcome = standings().find(configuration)) learn(*outcome);
    }
    progress_(1, "racing the finalists");
    while (!interrupted() && !hold_final(standings().finalists())) {
    }
    if (!problem_->has_reference() && !tuned_.finalists.empty()) count_votes();
    if (interrupted()) tuned_.finalists.clear();
    if (!interrupted()) journal_->discard();
    return std::move(tuned_);
  }

  TuningOutcome one(Configuration configuration) && {
    build_of(configuration);
    start_sanitizer();
    tuned_.limits = find_limits(plan_->measure_limit, plan_->device, *problem_, Measuring::never);
    show(configuration);
    // It runs before the baseline, whose kernel has the same name, so that a profiler meets it
    // first.
    settle(configuration);
    const Evaluation* own = standings().find(configuration);
    if (own == nullptr || !own->correct()) return std::move(tuned_);
    if (!problem_->has_reference()) {
      tuned_.standings = {};
      for (const Configuration other : plan_->valid) {
        if (standings().baseline() == nullptr && !interrupted()) settle(other);
      }
      settle(configuration);
      own = standings().find(configuration);
    }
    if (own != nullptr && own->correct()) hold_final({configuration});
    return std::move(tuned_);
  }

 private:
  struct Pending {
    Configuration configuration;
    std::shared_future<Build> build;
  };

  [[nodiscard]] const Standings& standings() const { return tuned_.standings; }

  [[nodiscard]] double spent() const {
    const std::chrono::duration<double> own = std::chrono::steady_clock::now() - plan_->started;
    return own.count() + (journal_ ? journal_->earlier_seconds() : 0);
  }

  /// Some of the time is kept for the final and the referee, and the baseline is tried whatever the
  /// budget.
  [[nodiscard]] bool out_of_time() const {
    const std::optional<double> budget = plan_->budget.seconds;
    if (!budget || standings().all().empty()) return false;
    const double final = 0.7 + 200 * standings().best_seconds().value_or(0);
    return spent() + std::min(final, *budget / 4) > *budget;
  }

  void start_sanitizer() {
    if (!sanitizer_.is_usable()) return;
    sanitizer_.get_ready(TrialKind::memcheck, problem_->file);
    if (plan_->sources.words.contains("__shared__")) {
      sanitizer_.get_ready(TrialKind::racecheck, problem_->file);
    }
    // A GPU in exclusive mode goes to the first process that asks. Our own worker asks now, while
    // those are still starting. Any fault comes again in its proper place.
    supervisor_->run("inspection", encode(TrialOrder{problem_->file, plan_->device}),
                     [](const Json&) {});
  }

  void resume() {
    journal_.emplace(folder_ / journal_name(*plan_));
    if (plan_->fresh) journal_->discard();
    for (const Evaluation& outcome : journal_->earlier()) tuned_.standings.record(outcome);
    for (const Evaluation& outcome : standings().all()) learn(outcome);
    tuned_.resumed = standings().all().size();
  }

  void learn(const Evaluation& outcome) {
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
      if (some_fitted_ || tuned_.resumed > 0) return "the arguments do not fit: " + mismatch;
      refuse_input(formatted(
          "{}: the arguments do not fit {}: {}", problem_->arguments_origin,
          reference ? problem_->reference : problem_->subject(configuration).variant, mismatch));
    }
    some_fitted_ = true;
    return "";
  }

  /// A launch that takes a hundred times the best is hopeless, if not hung. An OpenCL driver may
  /// finish compiling within it.
  [[nodiscard]] double deadline_seconds() const {
    if (problem_->timeout_seconds) return *problem_->timeout_seconds;
    const Evaluation* first = standings().baseline();
    if (first == nullptr) return 30;
    return std::ceil(std::max({plan_->device.is_cuda() ? 5.0 : 15.0,
                               100 * standings().best_seconds().value(), 10 * first->median()}));
  }

  TrialOrder order_for(const std::vector<Configuration>& configurations, Configuration oracle) {
    const auto candidate = [&](Configuration one) { return Candidate{one, build_of(one).get()}; };
    TrialOrder order{.problem = problem_->file,
                     .device = plan_->device,
                     .oracle = candidate(oracle),
                     .deadline_seconds = deadline_seconds()};
    for (const Configuration one : configurations) order.candidates.push_back(candidate(one));
    return order;
  }

  /// Returns whether all came back right.
  bool order_trial(const std::vector<Configuration>& configurations, bool final) {
    constexpr double under_a_profiler = 3600;
    const Evaluation* first = standings().baseline();
    TrialOrder order =
        order_for(configurations, first != nullptr ? first->configuration : configurations[0]);
    order.final = final;
    if (!plan_->only) order.best_seconds = standings().best_seconds();
    if (plan_->only == configurations[0]) order.deadline_seconds = under_a_profiler;
    const std::vector<Evaluation> outcomes = trials_.run(order);
    for (const Evaluation& outcome : outcomes) record(outcome);
    return !outcomes.empty() && std::ranges::all_of(outcomes, &Evaluation::correct);
  }

  void record(Evaluation outcome) {
    const Build build = build_of(outcome.configuration).get();
    outcome.compile_seconds = build.seconds;
    if (!build.kernels.empty()) {
      outcome.resources = build.kernels.front().resources;
      outcome.tensor_type = build.kernels.front().tensor_type;
    }
    tuned_.standings.record(outcome);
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

  Configuration baseline() override {
    if (!plan_->only) return standings().baseline()->configuration;
    for (const Configuration one : plan_->valid) {
      if (standings().find(one) == nullptr) settle(one);
      const Evaluation* tried = standings().find(one);
      if (tried != nullptr && tried->correct()) return one;
    }
    return *plan_->only;
  }

  std::vector<Response> run(const Trial& trial, const std::vector<Configuration>& configurations,
                            std::optional<Configuration> oracle) override {
    progress_(
        1, formatted("refereeing: {} ({})", name_of(trial.kind), describe_trial(*problem_, trial)));
    // Any build has the reference in it.
    if (!oracle) oracle = plan_->only && !problem_->reference.empty() ? *plan_->only : baseline();
    TrialOrder order = order_for(configurations, *oracle);
    order.trial = trial;
    return trials_.examine(std::move(order));
  }

  std::future<Response> inspect(const Trial& trial, Configuration configuration) override {
    TrialOrder order = order_for({configuration}, configuration);
    order.trial = trial;
    order.deadline_seconds = 20;
    return sanitizer_.inspect(std::move(order));
  }

  Response speed(Configuration configuration) override {
    const Evaluation* own = standings().find(configuration);
    if (own == nullptr || !own->correct()) return {Response::Kind::unfit};
    const auto checked = [&](const MeasuredLimits& limits) {
      return check_speed(*problem_, configuration, own->median(),
                         speed_ceiling(*problem_, plan_->device, limits, own->tensor_type));
    };
    // One configuration does not wait for limits to be measured, unless its work is beyond those of
    // a very slow device.
    if (plan_->only && !plan_->device.rated.memory &&
        checked({.memory = 1e9, .arithmetic = 1e9}).kind == Response::Kind::wrong) {
      tuned_.limits =
          find_limits(plan_->measure_limit, plan_->device, *problem_, Measuring::if_old);
    }
    return checked(tuned_.limits);
  }

  /// Returns whether the referee has refused any of them.
  bool record_refusals(const std::vector<Configuration>& finalists) {
    const Configuration first = standings().baseline()->configuration;
    bool some = false;
    for (const Configuration one : finalists) {
      const Ruling* refusal = referee_.refusal(one);
      if (refusal == nullptr) continue;
      Evaluation refused{one, Ending::correctness,
                         describe_refusal(*problem_, refusal->trial, refusal->reason)};
      if (refusal->dissent && one != first) refused.dissent = refusal->trial;
      record(refused);
      some = true;
    }
    if (problem_->has_reference() || plan_->only || referee_.refusal(first) == nullptr) return some;
    // Those that differed from a baseline which has now fallen may be the right ones.
    for (const auto& [one, trial] : standings().dissenters()) {
      if (interrupted()) break;
      referee_.forget(one);
      order_trial({one}, false);
    }
    return some;
  }

  /// The three fastest, the baseline, and as many more as cost next to nothing.
  [[nodiscard]] std::vector<Configuration> refereed(std::vector<Configuration> ranked) const {
    constexpr double launches_each = 150;
    constexpr double spare_seconds = 0.1;
    const double affordable =
        spare_seconds / (launches_each * standings().find(ranked[0])->median());
    const auto count = static_cast<std::ptrdiff_t>(
        std::min(std::max(3.0, affordable), static_cast<double>(ranked.size())));
    const Configuration first = standings().baseline()->configuration;
    ranked.erase(std::remove_if(ranked.begin() + count, ranked.end(),
                                [&](Configuration one) { return one != first; }),
                 ranked.end());
    return ranked;
  }

  /// Returns false if a finalist has dropped out, so that others may deserve a place.
  bool hold_final(std::vector<Configuration> finalists) {
    if (finalists.empty()) return true;
    referee_.screen(finalists);
    if (record_refusals(finalists) || interrupted() || !order_trial(finalists, true)) return false;
    std::ranges::sort(finalists, {},
                      [&](Configuration one) { return standings().find(one)->median(); });
    referee_.examine(refereed(finalists));
    if (record_refusals(finalists) || interrupted()) return false;
    tuned_.rulings = referee_.rulings(finalists.front());
    tuned_.finalists = std::move(finalists);
    return true;
  }

  void count_votes() {
    tuned_.outvoted = referee_.outvote(
        standings().dissenters(), std::ranges::count_if(standings().all(), &Evaluation::correct));
    if (!tuned_.outvoted.empty()) tuned_.finalists.clear();
  }

  const TuningPlan* plan_;
  const TuningProblem* problem_;
  Supervisor* supervisor_;
  ShowProgress progress_;
  std::filesystem::path folder_;
  Typedefs typedefs_;
  Compilers compilers_;
  Trials trials_;
  Sanitizer sanitizer_;
  Referee referee_;
  Schedule schedule_;
  std::optional<Journal> journal_;
  std::deque<Pending> ahead_;
  bool some_fitted_ = false;

  TuningOutcome tuned_;
};

}  // namespace

TuningOutcome run_tuning(const TuningPlan& plan, Supervisor& supervisor,
                         const ShowProgress& progress) {
  TuningRun tuning(plan, supervisor, progress);
  return plan.only ? std::move(tuning).one(*plan.only) : std::move(tuning).whole_space();
}

}  // namespace gpudyno::tune
