#include <algorithm>

#include "device/devices.hpp"
#include "tune/jobs.hpp"
#include "tune/messages.hpp"
#include "tune/trial/harness.hpp"

namespace gpudyno::tune {
namespace {

class ParentAnnouncer final : public Announcer {
 public:
  ParentAnnouncer(Tell tell, double launch_deadline)
      : tell_(std::move(tell)), long_deadline_(std::max(120.0, 10 * launch_deadline)) {}

  void candidate(Configuration configuration, std::optional<double> deadline_seconds) override {
    announce(configuration, deadline_seconds.value_or(long_deadline_));
  }
  void reference(std::optional<double> deadline_seconds) override {
    announce("reference", deadline_seconds.value_or(long_deadline_));
  }
  void nobody() override { announce(nullptr, long_deadline_); }

 private:
  void announce(const Json& running, double deadline) {
    tell_({{"running", running}, {"deadline", deadline}});
  }

  Tell tell_;
  double long_deadline_;
};

/// Keeps a Harness from one order to the next, and makes another where the arrays differ.
class TrialWorker {
 public:
  explicit TrialWorker(std::optional<Interpreter> interpreter)
      : interpreter_(std::move(interpreter)) {}

  void serve(const TrialOrder& order, const Tell& tell) {
    if (!problem_) problem_ = parse_problem(order.problem);
    ParentAnnouncer announcer(tell, order.deadline_seconds);
    std::vector<Evaluation> outcomes;
    for (const TrialOrder& part : parts_of(order)) {
      Harness& harness = harness_for(part, announcer);
      if (part.trial) {
        harness.examine(part, announcer,
                        [&](const Response& response) { tell({{"response", encode(response)}}); });
        if (harness.spoiled()) break;
      } else if (part.final) {
        std::ranges::move(harness.race(part, announcer), std::back_inserter(outcomes));
      } else {
        outcomes = {harness.try_candidate(part, announcer)};
      }
    }
    announcer.nobody();
    for (const Evaluation& outcome : outcomes) tell({{"outcome", encode(outcome)}});
    if (spoiled_ || (harness_ && harness_->spoiled())) {
      throw Error(Error::Kind::failure, "a kernel wrote outside its buffers");
    }
  }

 private:
  /// The candidates keep their order. Those with arrays of their own bring their own reference.
  [[nodiscard]] std::vector<TrialOrder> parts_of(const TrialOrder& order) const {
    std::vector<TrialOrder> parts;
    for (const Candidate& candidate : order.candidates) {
      const Configuration shaper = problem_->shaper_of(candidate.configuration);
      if (parts.empty() || problem_->shaper_of(parts.back().oracle.configuration) != shaper) {
        parts.emplace_back(order).candidates.clear();
        if (problem_->shaper_of(order.oracle.configuration) != shaper)
          parts.back().oracle = candidate;
      }
      parts.back().candidates.push_back(candidate);
    }
    return parts;
  }

  Harness& harness_for(const TrialOrder& order, Announcer& announcer) {
    const Configuration shaper = problem_->shaper_of(order.oracle.configuration);
    if (harness_ && harness_->problem().shaper == shaper) return *harness_;
    spoiled_ = spoiled_ || (harness_ && harness_->spoiled());
    announcer.nobody();
    harness_.reset();
    harness_ = std::make_unique<Harness>(order, shaper, interpreter_);
    return *harness_;
  }

  std::optional<Interpreter> interpreter_;
  std::optional<TuningProblem> problem_;
  std::unique_ptr<Harness> harness_;
  bool spoiled_ = false;
};

Job trial_job_in(std::optional<Interpreter> interpreter) {
  return [worker = std::make_shared<TrialWorker>(std::move(interpreter))](const Json& request,
                                                                          const Tell& tell) {
    worker->serve(decode<TrialOrder>(request), tell);
  };
}

/// An exception is no fault here: the trial will meet it again, with the memory to itself.
Job warm_up_job(const Interpreter& interpreter) {
  return [interpreter](const Json& request, const Tell& tell) {
    const auto order = decode<TrialOrder>(request);
    const TuningProblem problem = parse_problem(order.problem);
    const Bindings sizes = problem.sizes_with(order.trial.value().sizes);
    Callables callables(interpreter, problem);
    try {
      callables.make_inputs(sizes);
    } catch (const Error&) {
      return;
    }
    tell({{"started", true},
          {"deadline", call_deadline(problem, order.device, order.deadline_seconds)}});
    callables.warm_up(sizes, order.oracle.configuration);
    tell({{"deadline", order.deadline_seconds}});
    callables.settle();
  };
}

}  // namespace

Job trial_job() { return trial_job_in(std::nullopt); }

Jobs python_jobs(const Interpreter& interpreter) {
  return {{"trial", trial_job_in(interpreter)}, {"warm-up", warm_up_job(interpreter)}};
}

Job inspection_job() {
  struct Opened {
    std::unique_ptr<Device> device;
    std::unique_ptr<Queue> queue;
    std::optional<UtilityKernels> tools;
  };
  return [opened = std::make_shared<Opened>()](const Json& request, const Tell& tell) {
    const auto order = decode<TrialOrder>(request);
    if (!opened->device) {
      opened->device = open_device(order.device);
      opened->queue = opened->device->make_queue();
      opened->tools.emplace(*opened->device, *opened->queue);
    }
    TuningProblem problem = parse_problem(order.problem);
    for (const Candidate& candidate : order.candidates) {
      problem.shaper = problem.shaper_of(candidate.configuration);
      Workspace workspace(problem, problem.sizes_with(order.trial.value().sizes), *opened->tools,
                          nullptr, true);
      workspace.put_inputs(order.trial->draw);
      workspace.reset(0);
      const Loaded loaded = load_candidate(*opened->device, candidate);
      opened->queue->finish();
      tell({{"deadline", order.deadline_seconds}});
      workspace.bind(loaded)();
      opened->queue->finish();
    }
  };
}

}  // namespace gpudyno::tune
