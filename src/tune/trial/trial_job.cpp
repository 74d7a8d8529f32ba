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

}  // namespace

Job trial_job() {
  const auto kept = std::make_shared<std::unique_ptr<Harness>>();
  return [kept](const Json& request, const Tell& tell) {
    const auto order = decode<TrialOrder>(request);
    if (!*kept) *kept = std::make_unique<Harness>(order);
    Harness& harness = **kept;
    ParentAnnouncer announcer(tell, order.deadline_seconds);
    std::vector<Evaluation> outcomes;
    if (order.trial) {
      harness.examine(order, announcer,
                      [&](const Response& response) { tell({{"response", encode(response)}}); });
    } else if (order.final) {
      outcomes = harness.race(order, announcer);
    } else {
      outcomes = {harness.try_candidate(order, announcer)};
    }
    announcer.nobody();
    for (const Evaluation& outcome : outcomes) tell({{"outcome", encode(outcome)}});
    if (harness.spoiled()) throw Error(Error::Kind::failure, "a kernel wrote outside its buffers");
  };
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
    const TuningProblem problem = parse_problem(order.problem);
    for (const Candidate& candidate : order.candidates) {
      Workspace workspace(problem, problem.sizes_with(order.trial.value().sizes), *opened->tools,
                          true);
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
