#include "machine/burn/burn.hpp"

#include <algorithm>
#include <condition_variable>
#include <latch>
#include <mutex>
#include <thread>

#include "core/interrupt.hpp"
#include "machine/burn/log.hpp"
#include "machine/run/run.hpp"
#include "machine/run/watch.hpp"

namespace gpudyno {
namespace {

/// The host's memory is the system's too, and a display needs some of its GPU's.
double usual_memory_share(const Spec& spec) {
  if (!spec.gpu || spec.integrated) return 0.25;
  return spec.watchdog.value_or(false) ? 0.8 : 0.95;
}

/// A GPU that is named through both CUDA and OpenCL burns once.
Inventory devices_to_burn(const std::vector<std::string>& wanted) {
  Supervisor supervisor;
  Inventory inventory = choose_devices(through(supervisor), wanted);
  const std::vector<Spec> gpus = distinct_gpus(inventory.devices);
  std::erase_if(inventory.devices, [&](const Spec& spec) {
    return !spec.is_cpu() && std::ranges::count(gpus, spec.id, &Spec::id) == 0;
  });
  return inventory;
}

/// A thread follows each device's worker. The caller's reads the sensors and shows the progress.
class Burn {
 public:
  Burn(const BurnRequest& request, Result& result)
      : request_(&request),
        result_(&result),
        watch_(result.devices),
        logs_(result.devices.size()),
        faults_(result.devices.size()),
        ended_(result.devices.size()),
        prepared_(std::ssize(result.devices)) {}

  void run(const ShowBurn& show) {
    std::vector<std::jthread> threads;
    threads.reserve(logs_.size());
    for (std::size_t i = 0; i < logs_.size(); ++i) threads.emplace_back([this, i] { follow(i); });
    prepared_.wait();
    for (DeviceRecord& device : result_->devices) watch_.update(device, Load::work);
    watch_until_all_end(show);
    threads.clear();
    *result_ = so_far();
  }

 private:
  Result so_far() {
    Result result = *result_;
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i < logs_.size(); ++i) {
      if (faults_[i]) note_problem(*faults_[i], result.devices[i]);
      logs_[i].value().add_to(result, faults_[i], request_->plant != Plant::nowhere);
    }
    return result;
  }

  void follow(std::size_t i) {
    const DeviceRecord& device = result_->devices[i];
    Supervisor supervisor;
    BurnPlan plan;
    std::optional<Fault> fault;
    try {
      fault = prepare_burn_in_worker(
          supervisor, device.spec, request_->memory_share.value_or(usual_memory_share(device.spec)),
          plan);
    } catch (const Error& error) {
      fault = Fault{.cause = error.what()};
    }
    BurnLog& log = logs_[i].emplace(device, plan);
    prepared_.arrive_and_wait();
    if (!fault) {
      fault = burn_in_worker(supervisor, request_->seconds, request_->plant, [&](const Batch& one) {
        const std::scoped_lock lock(mutex_);
        log.add(one);
      });
    }
    const std::scoped_lock lock(mutex_);
    faults_[i] = fault;
    ended_[i] = true;
    changed_.notify_one();
  }

  void watch_until_all_end(const ShowBurn& show) {
    const std::chrono::duration<double> tick(std::clamp(request_->seconds / 20, 0.2, 1.0));
    std::vector<Timeline> latest;
    latest.reserve(logs_.size());
    for (const DeviceRecord& device : result_->devices)
      latest.push_back({.device = device.spec.id});
    for (bool last = false; !last;) {
      std::unique_lock lock(mutex_);
      last = changed_.wait_for(lock, tick, [&] { return std::ranges::count(ended_, false) == 0; });
      double seconds = 0;
      for (std::size_t i = 0; i < logs_.size(); ++i) {
        const Load load = ended_[i] ? Load::none : Load::work;
        lock.unlock();
        const Reading reading = watch_.update(result_->devices[i], load);
        lock.lock();
        BurnLog& log = logs_[i].value();
        if (interrupted()) continue;
        if (const std::optional<TimelinePoint> point = log.mark(reading))
          latest[i].points = {*point};
        if (log.any_wrong() || faults_[i]) latest[i].points = {{.reading = reading}};
        seconds = std::max(seconds, log.seconds());
      }
      lock.unlock();
      if (last) break;
      show(seconds, latest);
      if (request_->save && seconds > 0) request_->save([this] { return so_far(); });
    }
  }

  const BurnRequest* request_;
  Result* result_;
  Watch watch_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::optional<BurnLog>> logs_;
  std::vector<std::optional<Fault>> faults_;
  std::vector<bool> ended_;
  std::latch prepared_;
};

}  // namespace

Result burn_machine(const BurnRequest& request, const ShowBurn& show) {
  Result result = describe_machine("burn", devices_to_burn(request.devices));
  const auto has_sms = [](const DeviceRecord& device) { return device.spec.is_cuda(); };
  if (request.plant == Plant::sm && std::ranges::none_of(result.devices, has_sms)) {
    throw Error(Error::Kind::unavailable, "--plant sm needs a CUDA GPU, and there is none");
  }
  Burn(request, result).run(show);
  result.complete = !interrupted();
  return result;
}

}  // namespace gpudyno
