#include "machine/run/host_run.hpp"

#include <algorithm>
#include <future>
#include <span>

#include "core/format.hpp"
#include "machine/run/jobs.hpp"

namespace gpudyno {

class HostRun::LaneRun {
 public:
  LaneRun(HostRun& host, const Lane& lane, Supervisor& supervisor,
          std::vector<Measurement>& measurements)
      : host_(&host),
        lane_(&lane),
        supervisor_(&supervisor),
        device_(&host.result_->devices.at(lane.device)),
        hangs_(&host.hangs_.at(lane.device)),
        measurements_(&measurements) {}

  void measure() {
    const RunRequest& request = *host_->request_;
    for (const auto& [group, benchmarks] : lane_->groups) {
      if (!group->applies(device_->spec)) continue;
      show(group->name);
      locked([&] { host_->watch_.update(*device_, group->load); });
      assignment_ = {benchmarks, host_->result_->series, request.quick, host_->gpus_,
                     {},         request.sizes};
      measure_group(group->name);
      locked([&] { ++host_->done_; });
    }
    locked([&] { host_->watch_.update(*device_, Load::none); });
  }

 private:
  /// Each hang costs a deadline, so a device that hangs on everything is given up.
  static constexpr int most_hangs = 3;

  void locked(const std::function<void()>& step) {
    const std::scoped_lock lock(host_->mutex_);
    step();
  }

  void show(const std::string& label) {
    const std::scoped_lock lock(host_->mutex_);
    host_->show_(host_->done_, device_->spec.id + " " + label);
    const Result& so_far = *host_->result_;
    const SaveProgress& save = host_->request_->save;
    if (save && !so_far.measurements.empty()) save([&] { return so_far; });
  }

  void measure_group(const std::string& group) {
    while (*hangs_ < most_hangs) {
      std::optional<Subject> running;
      const auto announce = [&](const std::optional<Subject>& subject) {
        running = subject;
        if (subject) show(to_string(*subject));
      };
      const std::optional<Fault> fault =
          measure_in_worker(*supervisor_, device_->spec, group, assignment_,
                            {announce, [&](const Measurement& one) { record(one); }});
      if (!fault || fault->kind == Fault::Kind::interrupt) return;
      if (fault->kind == Fault::Kind::hang) ++*hangs_;
      // A fault outside any case ends the group.
      if (!running || std::ranges::count(assignment_.done, *running) > 0) {
        locked([&] { note_problem(*fault, *device_); });
        record_the_rest(fault->is_failure() ? Status::failed : Status::skipped, fault->cause);
        return;
      }
      // A new worker goes through the group again, past what is done.
      record({.subject = *running, .status = Status::failed, .reason = fault->cause});
    }
    record_the_rest(Status::skipped, formatted("the device has hung {} times", most_hangs));
  }

  void record(Measurement measurement) {
    measurement.host = device_->host;
    measurement.device = device_->spec.id;
    assignment_.done.push_back(measurement.subject);
    locked([&] { measurements_->push_back(std::move(measurement)); });
  }

  /// A record for each benchmark that has none, or else for the one that was cut short.
  void record_the_rest(Status status, const std::string& reason) {
    std::vector<std::string> rest = assignment_.benchmarks;
    std::erase_if(rest, [&](const std::string& name) {
      return std::ranges::count(assignment_.done, name, &Subject::benchmark) > 0;
    });
    if (rest.empty()) rest.push_back(assignment_.done.back().benchmark);
    for (const std::string& name : rest) {
      record({.subject = {name}, .status = status, .reason = reason, .headline = true});
    }
  }

  HostRun* host_;
  const Lane* lane_;
  Supervisor* supervisor_;
  DeviceRecord* device_;
  int* hangs_;
  std::vector<Measurement>* measurements_;
  Assignment assignment_;
};

HostRun::HostRun(Result& result, const RunRequest& request, Supervisor& supervisor, ShowStep show)
    : result_(&result),
      request_(&request),
      supervisor_(&supervisor),
      show_(std::move(show)),
      watch_(result.devices) {
  for (const DeviceRecord& device : result.devices) {
    hangs_[gpus_.size()] = 0;
    gpus_.push_back(device.spec);
  }
  gpus_ = distinct_gpus(gpus_);
}

void HostRun::measure(const Phase& phase) {
  // The other lanes' workers end with them, or the sensors would later take them for strangers.
  std::vector<std::future<void>> others;
  for (const Lane& lane : std::span(phase).subspan(1)) {
    others.push_back(std::async(std::launch::async, [&] {
      Supervisor own;
      LaneRun(*this, lane, own, result_->measurements).measure();
    }));
  }
  LaneRun(*this, phase.front(), *supervisor_, result_->measurements).measure();
  for (std::future<void>& other : others) other.get();
  std::ranges::stable_sort(result_->measurements, {}, [&](const Measurement& one) {
    return std::ranges::find(result_->devices, one.device,
                             [](const DeviceRecord& device) { return device.spec.id; });
  });
}

std::vector<Measurement> HostRun::measure_again(const Lane& lane) {
  std::vector<Measurement> again;
  LaneRun(*this, lane, *supervisor_, again).measure();
  return again;
}

}  // namespace gpudyno
