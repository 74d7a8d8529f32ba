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
  void reference() override { announce("reference", long_deadline_); }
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
    const std::vector<Outcome> outcomes =
        order.final ? harness.race(order, announcer)
                    : std::vector{harness.try_candidate(order, announcer)};
    announcer.nobody();
    for (const Outcome& outcome : outcomes) tell({{"outcome", encode(outcome)}});
    if (harness.spoiled()) throw Error(Error::Kind::failure, "a kernel wrote outside its buffers");
  };
}

}  // namespace gpudyno::tune
