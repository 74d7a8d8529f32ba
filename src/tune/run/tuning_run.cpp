#include "tune/run/tuning_run.hpp"

#include <algorithm>
#include <deque>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "tune/messages.hpp"
#include "tune/run/builds.hpp"
#include "tune/run/cache.hpp"
#include "tune/run/sanitizer.hpp"
#include "tune/run/trials.hpp"

namespace gpudyno::tune {
namespace {

/// A build's own name covers its macros and flags.
std::string builds_key(const TuningPlan& plan) {
  std::vector<std::string> parts{plan.compiler, plan.device.name, plan.device.architecture};
  if (plan.problem.language == Language::cuda) parts.push_back(nvcc_name());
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
  // A Python problem's file is made anew for each run.
  if (plan.problem.python) parts[0] = parts[1] = plan.problem.python->identity;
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
        builds_(plan, folder_),
        trials_(plan.problem.python ? interpreter_ : supervisor, plan.problem),
        sanitizer_(plan.device, folder_, plan.problem.language),
        referee_(plan.problem, *this),
        schedule_(plan.problem.space, plan.valid, plan.budget, 1) {
    if (problem_->python) interpreter_.employ(problem_->python->worker);
  }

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
      if (!next_is_ready()) continue;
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
    builds_.start(configuration, deadline_seconds());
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

  /// Compilers would disturb the times of a CPU, and callables compile by running. There building
  /// and timing take turns.
  [[nodiscard]] bool in_turns() const { return !plan_->device.gpu || problem_->python; }

  void look_ahead() {
    if (in_turns() && !ahead_.empty()) return;
    const std::size_t width = builds_.width();
    while (ahead_.size() <
           std::min(schedule_.lookahead(width), plan_->device.gpu ? SIZE_MAX : 2 * width)) {
      const std::optional<Configuration> next = schedule_.next();
      if (!next) break;
      ahead_.push_back({*next, builds_.start(*next, deadline_seconds())});
    }
  }

  /// Waits a moment. A callable's baseline need not wait its turn, as the final times it again.
  [[nodiscard]] bool next_is_ready() const {
    const bool alone = !in_turns() || (problem_->python && standings().all().empty());
    const auto is_ready = [](const Pending& pending) {
      return pending.build.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
    };
    return alone ? is_ready(ahead_.front()) : std::ranges::all_of(ahead_, is_ready);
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
    const auto candidate = [&](Configuration one) {
      const Evaluation* tried = standings().find(one);
      if (tried == nullptr || !tried->correct()) return Candidate{one, builds_.get(one)};
      return Candidate{one, builds_.get(one), tried->rounding, tried->median()};
    };
    TrialOrder order{.problem = problem_->file,
                     .device = plan_->device,
                     .oracle = candidate(oracle),
                     .deadline_seconds = deadline_seconds()};
    for (const Configuration one : configurations) order.candidates.push_back(candidate(one));
    builds_.add_reference(order);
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
    if (plan_->only == configurations[0] && !problem_->python)
      order.deadline_seconds = under_a_profiler;
    const std::vector<Evaluation> outcomes = trials_.run(order);
    for (const Evaluation& outcome : outcomes) record(outcome);
    return !outcomes.empty() && std::ranges::all_of(outcomes, &Evaluation::correct);
  }

  void record(Evaluation outcome) {
    builds_.require_fit(outcome, tuned_.resumed > 0);
    const Build build = builds_.get(outcome.configuration);
    if (!build.compiler.empty() && build.error.empty()) tuned_.compiler = build.compiler;
    outcome.compile_seconds = build.seconds;
    if (!build.kernels.empty()) {
      outcome.resources = build.kernels.front().resources;
      outcome.tensor_type = tensor_type_of(build, problem_->launches.size());
    }
    tuned_.standings.record(outcome);
    if (journal_) journal_->add(outcome, spent());
  }

  /// Leaves the configuration with an outcome, unless interrupted.
  void settle(Configuration configuration) {
    if (const auto objection = builds_.objection_to(configuration, tuned_.resumed > 0))
      record(*objection);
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
    // A callable that has ended one worker at this size need not end another.
    const auto crash_of = [&](Configuration one) {
      return problem_->python ? builds_.get(one, trial.sizes).crash : "";
    };
    std::vector<Configuration> sound = configurations;
    std::erase_if(sound, [&](Configuration one) { return !crash_of(one).empty(); });
    TrialOrder order = order_for(sound, *oracle);
    order.trial = trial;
    std::vector<Response> responses = trials_.examine(std::move(order));
    for (std::size_t i = 0; i < configurations.size(); ++i) {
      const std::string crash = crash_of(configurations[i]);
      if (!crash.empty())
        responses.insert(responses.begin() + static_cast<std::ptrdiff_t>(i),
                         {Response::Kind::broken, crash});
    }
    return responses;
  }

  void expect(const std::vector<std::pair<Trial, std::vector<Configuration>>>& trials) override {
    if (!problem_->python || !plan_->device.gpu || plan_->only) return;
    progress_(1, "refereeing: compiling for other sizes");
    for (const auto& [trial, configurations] : trials) {
      for (const Configuration one : configurations)
        builds_.start(one, deadline_seconds(), trial.sizes);
    }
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
    // A callable may compile again for each size.
    const double affordable =
        problem_->python ? 0
                         : spare_seconds / (launches_each * standings().find(ranked[0])->median());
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
    builds_.wait();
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
  Builds builds_;
  Supervisor interpreter_;  ///< Of a Python problem's trials.
  Trials trials_;
  Sanitizer sanitizer_;
  Referee referee_;
  Schedule schedule_;
  std::optional<Journal> journal_;
  std::deque<Pending> ahead_;

  TuningOutcome tuned_;
};

}  // namespace

TuningOutcome run_tuning(const TuningPlan& plan, Supervisor& supervisor,
                         const ShowProgress& progress) {
  TuningRun tuning(plan, supervisor, progress);
  return plan.only ? std::move(tuning).one(*plan.only) : std::move(tuning).whole_space();
}

}  // namespace gpudyno::tune
