#include "machine/burn/log.hpp"

#include <algorithm>
#include <utility>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gpudyno {

BurnLog::BurnLog(const DeviceRecord& device, BurnPlan plan)
    : plan_(std::move(plan)),
      timeline_{.host = device.host, .device = device.spec.id, .memory_bytes = plan_.memory_bytes} {
}

void BurnLog::add(const Batch& batch) {
  const auto rounds = static_cast<double>(batch.rounds);
  seconds_ += batch.seconds + batch.interlude_seconds;
  round_seconds_.push_back(batch.seconds / rounds);
  step_seconds_.push_back(batch.step_seconds);
  timeline_.rounds += batch.rounds;
  timeline_.memory_passes = batch.memory_passes;
  for (Stretch* stretch : {&unshown_, &unrecorded_}) {
    stretch->seconds += batch.seconds + batch.interlude_seconds;
    stretch->gemm_seconds += batch.seconds;
    stretch->flops += rounds * static_cast<double>(plan_.round_flops);
    stretch->wrong = stretch->wrong || batch.wrong_rounds > 0;
  }
  if (wrong_rounds_ == 0) first_wrong_round_at_ = seconds_;
  wrong_rounds_ += batch.wrong_rounds;
  if (batch.wrong_byte && wrong_batches_++ == 0) {
    first_wrong_byte_ = formatted("after {:.1f} s, at byte {} of {}", seconds_, *batch.wrong_byte,
                                  format_bytes(plan_.memory_bytes));
  }
  for (const Interlude& one : batch.interludes) {
    InterludeLog& log = interludes_[one.subject];
    log.latest = one;
    log.seconds.push_back(one.seconds);
    if (!one.fault.empty() && log.faults++ == 0) {
      log.first_fault = formatted("{}, after {:.1f} s", one.fault, seconds_);
    }
  }
}

bool BurnLog::any_wrong() const {
  return wrong_rounds_ > 0 || wrong_batches_ > 0 ||
         std::ranges::any_of(interludes_, [](const auto& one) { return one.second.faults > 0; });
}

TimelinePoint BurnLog::point_of(const Stretch& stretch) const {
  TimelinePoint point{.seconds = seconds_, .reading = mean_of(stretch.readings)};
  if (!stretch.wrong) point.flop_rate = stretch.flops / stretch.gemm_seconds;
  return point;
}

std::optional<TimelinePoint> BurnLog::mark(const Reading& reading) {
  if (unshown_.seconds == 0) return std::nullopt;
  unshown_.readings.push_back(reading);
  unrecorded_.readings.push_back(reading);
  // Points grow longer as time passes, so that a day's burn leaves about 3,000.
  if (unrecorded_.seconds >= seconds_ / 500) {
    timeline_.points.push_back(point_of(std::exchange(unrecorded_, {})));
  }
  return point_of(std::exchange(unshown_, {}));
}

void BurnLog::add_to(Result& result, const std::optional<Fault>& fault, bool planted) const {
  const auto record = [&](Measurement one, const std::vector<double>& seconds,
                          const std::string& wrong) {
    one.host = timeline_.host;
    one.device = timeline_.device;
    one.headline = true;
    if (!wrong.empty()) {
      one.status = Status::wrong;
      one.reason = wrong + (planted ? " (--plant flipped a bit on purpose)" : "");
    } else if (fault && fault->kind != Fault::Kind::interrupt) {
      one.status = fault->is_failure() ? Status::failed : Status::skipped;
      one.reason = fault->cause + (seconds.empty() ? "" : formatted(", after {:.1f} s", seconds_));
    } else if (seconds.size() < fewest_samples) {
      one.status = Status::skipped;
      one.reason = "it was interrupted at its start";
    } else {
      one.seconds = estimate_median(seconds);
    }
    result.measurements.push_back(one);
  };
  record({.subject = plan_.gemm, .flops = plan_.round_flops, .metric = Metric::flops},
         round_seconds_,
         wrong_rounds_ == 0
             ? ""
             : formatted("{} of {} came out wrong, the first after {:.1f} s", wrong_rounds_,
                         count_of(timeline_.rounds, "GEMM"), first_wrong_round_at_));
  record({.subject = {"burn.memory", "patterns"}, .bytes = 2 * plan_.step_bytes}, step_seconds_,
         wrong_batches_ == 0
             ? ""
             : formatted("memory lost its pattern in {} of {}, first {}", wrong_batches_,
                         count_of(step_seconds_.size(), "check"), first_wrong_byte_));
  for (const auto& [subject, log] : interludes_) {
    // What ended the burn is said once.
    if (log.faults == 0 && fault && fault->kind != Fault::Kind::interrupt) continue;
    record({.subject = subject,
            .reason = log.latest.remark,
            .flops = log.latest.flops,
            .metric = log.latest.flops > 0 ? Metric::flops : Metric::latency},
           log.seconds,
           log.faults == 0 ? ""
                           : formatted("{}; {} of {} failed", log.first_fault, log.faults,
                                       count_of(log.seconds.size(), "check")));
  }
  Timeline timeline = timeline_;
  if (unrecorded_.seconds > 0 && (!unrecorded_.readings.empty() || timeline.points.empty())) {
    timeline.points.push_back(point_of(unrecorded_));
  }
  if (!timeline.points.empty()) result.timelines.push_back(std::move(timeline));
}

}  // namespace gpudyno
