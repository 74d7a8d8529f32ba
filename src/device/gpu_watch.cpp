#include "device/gpu_watch.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "device/gpu_state.hpp"
#include "device/nvlink.hpp"
#include "device/pcie_path.hpp"

namespace gpudyno {
namespace {

using namespace std::chrono_literals;

/// Short enough to fall within each measurement.
constexpr auto sampling_period = 25ms;

constexpr int nvml_sm_clock = 1;
constexpr int nvml_memory_clock = 2;

std::optional<int> count_processes(const NvmlGpu& gpu, const char* symbol) {
  // An entry has had 16, 24 and 32 bytes. Only their count is used.
  std::vector<std::array<std::uint64_t, 4>> entries(1024);
  auto count = static_cast<unsigned>(entries.size());
  if (!gpu.call(symbol, &count, static_cast<void*>(entries.data()))) return std::nullopt;
  return count;
}

std::optional<int> count_compute_processes(const NvmlGpu& gpu) {
  return count_processes(gpu, "nvmlDeviceGetComputeRunningProcesses_v3");
}

/// The figure lags by up to a second, so a program that has just ended is waited out.
std::optional<double> read_busy_share(const NvmlGpu& gpu) {
  std::optional<double> least;
  for (int look = 0; look < 15; ++look) {
    const auto percents = gpu.read<std::array<unsigned, 2>>("nvmlDeviceGetUtilizationRates");
    if (!percents) break;
    keep_lowest<double>(least, percents->front() / 100.0);
    if (*least < 0.5) break;
    std::this_thread::sleep_for(100ms);
  }
  return least;
}

std::optional<std::uint64_t> growth(std::optional<std::uint64_t> before,
                                    std::optional<std::uint64_t> after) {
  if (!before || !after) return std::nullopt;
  return *after - std::min(*before, *after);
}

Link better_of(Link a, Link b) {
  return {std::max(a.generation, b.generation), std::max(a.width, b.width)};
}

}  // namespace

GpuWatch::GpuWatch(NvmlGpu gpu, std::string pci_address)
    : gpu_(std::move(gpu)),
      pci_address_(std::move(pci_address)),
      at_start_(read_counters()),
      xids_(gpu_),
      sensors_(read_gpu_state(gpu_, pci_address_)) {
  if (is_virtual_machine()) pci_address_.clear();
  sensors_.earlier_uncorrected_errors = at_start_.uncorrected;
  sensors_.busy_before = read_busy_share(gpu_);
  sensors_.other_processes = count_compute_processes(gpu_);
  thread_ = std::jthread([this](const std::stop_token& stop) { follow(stop); });
}

GpuWatch::Counters GpuWatch::read_counters() const {
  return {read_ecc_errors(gpu_, false), read_ecc_errors(gpu_, true),
          gpu_.read("nvmlDeviceGetPcieReplayCounter")};
}

void GpuWatch::follow(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto loaded = [&] { return load_ != Load::none; };
  while (changed_.wait(lock, stop, loaded) && !stop.stop_requested()) {
    auto last = std::chrono::steady_clock::now();
    for (int count = 0;
         !changed_.wait_for(lock, stop, sampling_period, [&] { return !loaded(); }) &&
         !stop.stop_requested();
         ++count) {
      const auto now = std::chrono::steady_clock::now();
      sample(std::chrono::duration<double>(now - std::exchange(last, now)).count());
      if (count % 8 == 0) sample_what_changes_slowly();
    }
  }
}

void GpuWatch::sample(double seconds) {
  const auto clock = [&](int which) {
    return in_units(gpu_.read("nvmlDeviceGetClockInfo", which), 1e6);
  };
  Reading now{.clock_hz = clock(nvml_sm_clock),
              .watts = in_units(gpu_.read("nvmlDeviceGetPowerUsage"), 1e-3),
              .celsius = gpu_.read_celsius()};
  for (const auto& [reason, holds] : gpu_.read_slowdowns()) {
    sensors_.slowed_seconds[reason] += holds ? seconds : 0;
    if (holds) now.slowed_by.push_back(reason);
  }
  sensors_.load_seconds += seconds;
  keep_highest(sensors_.highest_clock_hz, now.clock_hz);
  keep_lowest(sensors_.lowest_clock_hz, now.clock_hz);
  if (load_ == Load::arithmetic && std::ranges::count(now.slowed_by, slowdown::power_cap) > 0) {
    keep_lowest(sensors_.capped_clock_hz, now.clock_hz);
  }
  keep_highest(sensors_.highest_memory_clock_hz, clock(nvml_memory_clock));
  keep_highest(sensors_.highest_watts, now.watts);
  keep_highest(sensors_.highest_celsius, now.celsius);
  recent_.push_back(std::move(now));
  if (load_ == Load::traffic) sample_links();
}

void GpuWatch::sample_links() {
  if (const std::optional<Link> link =
          gpu_.read_link("nvmlDeviceGetCurrPcieLinkGeneration", "nvmlDeviceGetCurrPcieLinkWidth")) {
    sensors_.link = better_of(*link, sensors_.link.value_or(*link));
  }
  std::vector<Hop> hops = read_hops(pci_address_);
  if (hops.size() < sensors_.hops.size()) return;
  for (std::size_t i = 0; i < sensors_.hops.size(); ++i) {
    // An idle GPU lowers even the speed that it claims to be capable of.
    hops[i].link = better_of(hops[i].link, sensors_.hops[i].link);
    hops[i].device_best = better_of(hops[i].device_best, sensors_.hops[i].device_best);
  }
  sensors_.hops = std::move(hops);
}

void GpuWatch::sample_what_changes_slowly() {
  keep_highest(sensors_.power_limit_watts,
               in_units(gpu_.read("nvmlDeviceGetEnforcedPowerLimit"), 1e-3));
  // One of them is ours. A process that was there at the start may only have been leaving.
  if (const std::optional<int> count = count_compute_processes(gpu_)) {
    others_under_load_ = std::max(others_under_load_, *count - 1);
    sensors_.other_processes = others_under_load_;
  }
  if (const auto clients = count_processes(gpu_, "nvmlDeviceGetMPSComputeRunningProcesses_v3")) {
    keep_highest<bool>(sensors_.mps, *clients > 0);
  }
}

void GpuWatch::set_load(Load load) {
  const std::scoped_lock lock(mutex_);
  const bool ends = std::exchange(load_, load) != Load::none && load == Load::none;
  if (ends) {
    merge_records(sensors_.records, read_records(gpu_));
    if (const auto links = nvlinks_up(gpu_)) keep_lowest<int>(sensors_.nvlinks_up, links->size());
  }
  changed_.notify_one();
}

Sensors GpuWatch::sensors() {
  const Counters now = read_counters();
  const std::scoped_lock lock(mutex_);
  keep_highest(sensors_.new_corrected_errors, growth(at_start_.corrected, now.corrected));
  keep_highest(sensors_.new_uncorrected_errors, growth(at_start_.uncorrected, now.uncorrected));
  keep_highest(sensors_.new_replays, growth(at_start_.replays, now.replays));
  merge_records(sensors_.records, {.xids = xids_.take()});
  read_alarms(gpu_, sensors_);
  return sensors_;
}

Reading GpuWatch::take_reading() {
  const std::scoped_lock lock(mutex_);
  return mean_of(std::exchange(recent_, {}));
}

}  // namespace gpudyno
