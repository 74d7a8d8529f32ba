#include "machine/verdict/evidence.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "core/format.hpp"
#include "core/rated.hpp"
#include "core/units.hpp"
#include "result/merge.hpp"
#include "result/range.hpp"

namespace gpudyno {
namespace {

/// GeForce GPUs run their memory a few per cent under its rating whenever they compute.
constexpr double lowered_clock_share = 0.9;

bool is_below(std::optional<double> value, double share, std::optional<double> usual) {
  return value && usual && *value < share * *usual;
}

bool shows_other_users(const Sensors& sensors) {
  // A desktop keeps its GPU a little busy.
  return sensors.other_processes.value_or(0) > 0 || sensors.busy_before.value_or(0) >= 0.5;
}

bool is_named_as_mobile(const Spec& spec) {
  return std::ranges::any_of(
      std::array{"Laptop", "Max-Q Design", "Mobile", "GeForce MX"},
      [&](const char* word) { return spec.name.find(word) != std::string::npos; });
}

std::string cause_in_sensors(const Evidence& gpu) {
  if (gpu.slowed_seconds(slowdown::power_brake) > 0) return "the power brake";
  if (gpu.slowed_seconds(slowdown::hardware_thermal) > 0 || gpu.was_slowed_by(slowdown::thermal)) {
    return "heat";
  }
  if (gpu.was_slowed_by(slowdown::hardware)) return "the hardware slowdown";
  if (gpu.clock_is_lowered() || gpu.memory_clock_is_lowered()) return "its lowered clock";
  return gpu.power_limit_is_lowered() ? "its lowered power limit" : "";
}

/// Gives equal keys equal numbers.
template <typename Key>
std::size_t number_of(std::map<Key, std::size_t>& known, const Key& key) {
  return known.try_emplace(key, known.size()).first->second;
}

/// One name is sold with several buses, clocks and power limits. A MIG slice has its GPU's name,
/// and a GPU seen through OpenCL runs other code. A CPU's clock and cores are only those that we
/// saw.
auto specification_of(const Evidence& device) {
  const Spec& own = device.spec();
  const Spec cpu;
  const Spec& spec = own.is_cpu() ? cpu : own;
  return std::tuple(std::string_view(own.name), spec.is_opencl(), spec.sms, spec.clock_hz,
                    spec.memory_clock_hz, spec.memory_bus_bits, spec.ecc);
}

std::optional<int> link_width_of(const Evidence* gpu) {
  const Sensors& seen = gpu->sensors;
  if (seen.link) return seen.link->width;
  return gpu->has_hbm() ? seen.records.idle_link_width : std::nullopt;
}

void sort_into_kinds(std::vector<Evidence>& devices) {
  std::map<decltype(specification_of(devices.front())), std::size_t> kinds;
  std::map<std::array<int, 3>, std::size_t> host_kinds;
  std::map<std::tuple<std::size_t, std::size_t, int, int>, std::vector<Evidence*>> in_like_slots;
  for (Evidence& device : devices) {
    device.kind = number_of(kinds, specification_of(device));
    const HostTopology shape = device.host->topology.value_or(HostTopology());
    device.host_kind = number_of(host_kinds, {shape.packages, shape.numa_nodes, shape.cores});
    const std::optional<Link>& slot = device.spec().link;
    if (!slot || !link_width_of(&device)) continue;
    in_like_slots[{device.kind, device.host_kind, slot->generation, slot->width}].push_back(
        &device);
  }
  for (auto& [slot, gpus] : in_like_slots) {
    std::ranges::sort(gpus, {}, link_width_of);
    for (Evidence* gpu : gpus) gpu->usual_link_width = link_width_of(gpus[gpus.size() / 2]).value();
  }
}

}  // namespace

bool Evidence::accepts(std::string_view code) const {
  return std::ranges::count(criteria.accepted, code) > 0;
}

bool Evidence::has_proven_floors() const {
  return spec().architecture == "sm_90" && spec().sms >= 100;
}

bool Evidence::has_other_users() const { return shows_other_users(sensors); }

bool Evidence::power_limit_is_lowered() const {
  return is_below(sensors.power_limit_watts, 0.98, sensors.default_power_limit_watts);
}

bool Evidence::clock_is_lowered() const {
  double held = 0;
  for (const auto& [reason, seconds] : sensors.slowed_seconds) {
    if (reason != slowdown::reliability) held = std::max(held, seconds);
  }
  // With a reason for most of the time, the top clock may never have been seen.
  return held <= sensors.load_seconds / 2 &&
         is_below(sensors.highest_clock_hz, lowered_clock_share, spec().clock_hz);
}

bool Evidence::memory_clock_is_lowered() const {
  return is_below(sensors.highest_memory_clock_hz, lowered_clock_share, spec().memory_clock_hz);
}

std::optional<double> Evidence::share_of_power_limit(std::optional<double> watts) const {
  if (!watts || sensors.power_limit_watts.value_or(0) <= 0) return std::nullopt;
  return *watts / sensors.power_limit_watts.value();
}

double Evidence::least_capped_share() const {
  if (laptop || spec().integrated) return gross_share;
  // A T4's base clock is 37% of its top one. GPUs with HBM have more power to spend.
  const double share = has_hbm() ? 0.47 : 0.3;
  if (!power_limit_is_lowered()) return share;
  const double left = sensors.power_limit_watts.value() / sensors.default_power_limit_watts.value();
  return share * (accepts("low-power-limit") ? left : std::sqrt(left));
}

std::optional<double> Evidence::path_bandwidth() const {
  std::optional<double> own = spec().rated.link;
  if (!own) return std::nullopt;
  if (sensors.link) keep_lowest(own, link_bandwidth(*sensors.link));
  return std::min(own.value(), narrowest_of(sensors.hops));
}

double Evidence::slowed_seconds(const std::string& reason) const {
  const auto found = sensors.slowed_seconds.find(reason);
  return found == sensors.slowed_seconds.end() ? 0 : found->second;
}

bool Evidence::was_slowed_by(const std::string& reason) const {
  return slowed_seconds(reason) > std::clamp(sensors.load_seconds / 5, 0.1, 1.0);
}

Finding Evidence::slowness(const std::string& code, Shortfall shortfall,
                           const std::string& evidence, const std::string& otherwise,
                           const std::string& advice) const {
  if (was_shared(sensors)) {
    return {code, Severity::doubt,
            evidence + " The GPU was shared, so this need not be its own fault.",
            "Measure again when nothing else uses the GPU."};
  }
  const std::string cause = cause_in_sensors(*this);
  // A laptop's speed follows its battery and its fans.
  const bool fault = shortfall == Shortfall::gross || (shortfall == Shortfall::proven && !laptop);
  return {code, fault ? Severity::fault : Severity::warning,
          formatted("{} The likely cause is {}.", evidence, cause.empty() ? otherwise : cause),
          cause.empty() ? advice : "Remove that cause, and measure again."};
}

std::vector<Evidence> gather_evidence(const Result& result) {
  std::map<std::string_view, const Host*> hosts;
  for (const Host& host : result.hosts) hosts[host.name] = &host;
  std::map<std::pair<std::string_view, std::string_view>, const Timeline*> burns;
  for (const Timeline& burn : result.timelines) burns[{burn.host, burn.device}] = &burn;

  std::vector<Evidence> all;
  for (std::vector<const Measurement*>& timed : measurements_by_device(result)) {
    const DeviceRecord& device = result.devices[all.size()];
    const Host& host = *hosts.at(device.host);
    std::erase_if(timed,
                  [](const Measurement* one) { return !one->seconds || is_candidate(*one); });
    all.push_back({.device = &device,
                   .host = &host,
                   .sensors = device.sensors.value_or(Sensors()),
                   .timed = std::move(timed),
                   .burn = burns[{device.host, device.spec.id}],
                   .laptop = host.laptop.value_or(false) || is_named_as_mobile(device.spec),
                   .criteria = criteria_for(host, result)});
  }
  sort_into_kinds(all);
  return all;
}

bool lags_behind(const Measurement& one, const Measurement& other, double share) {
  return one.figure() < share * other.figure() && figure_range(one).high < figure_range(other).low;
}

bool was_shared(const Sensors& sensors) {
  return shows_other_users(sensors) || sensors.mps.value_or(false) || sensors.mig.value_or(false);
}

std::string describe_rate(const Measurement& one, double rate) {
  return one.metric == Metric::flops ? format_si(rate, "FLOP/s") : format_bandwidth(rate);
}

}  // namespace gpudyno
