#include "machine/verdict/evidence.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/format.hpp"
#include "core/units.hpp"
#include "result/merge.hpp"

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

}  // namespace

bool Evidence::accepts(std::string_view code) const {
  return std::ranges::count(criteria.accepted, code) > 0;
}

bool Evidence::has_other_users() const { return shows_other_users(sensors); }

bool Evidence::power_limit_is_lowered() const {
  return is_below(sensors.power_limit_watts, 0.98, sensors.default_power_limit_watts);
}

bool Evidence::clock_is_lowered() const {
  double held = 0;
  for (const auto& [reason, seconds] : sensors.slowed_seconds) held = std::max(held, seconds);
  // With a reason for most of the time, the top clock may never have been seen.
  return held <= sensors.load_seconds / 2 &&
         is_below(sensors.highest_clock_hz, lowered_clock_share, spec().clock_hz);
}

bool Evidence::memory_clock_is_lowered() const {
  return is_below(sensors.highest_memory_clock_hz, lowered_clock_share, spec().memory_clock_hz);
}

bool Evidence::link_is_degraded() const {
  const std::optional<Link>& best = spec().link;
  return best && sensors.link &&
         (sensors.link->generation < best->generation || sensors.link->width < best->width);
}

double Evidence::slowed_seconds(const std::string& reason) const {
  const auto found = sensors.slowed_seconds.find(reason);
  return found == sensors.slowed_seconds.end() ? 0 : found->second;
}

bool Evidence::was_slowed_by(const std::string& reason) const {
  return slowed_seconds(reason) > std::clamp(sensors.load_seconds / 5, 0.1, 1.0);
}

Finding Evidence::slowness(const std::string& code, const std::string& evidence,
                           const std::string& otherwise, const std::string& advice) const {
  if (was_shared(sensors)) {
    return {code, Severity::doubt,
            evidence + " The GPU was shared, so this need not be its own fault.",
            "Measure again when nothing else uses the GPU."};
  }
  const std::string cause = cause_in_sensors(*this);
  // A laptop's speed follows its battery and its fans.
  const Severity severity = laptop ? Severity::warning : Severity::fault;
  return {code, severity,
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
                   .sensors = device.sensors.value_or(Sensors()),
                   .timed = std::move(timed),
                   .burn = burns[{device.host, device.spec.id}],
                   .laptop = host.laptop.value_or(false) || is_named_as_mobile(device.spec),
                   .criteria = criteria_for(host, result)});
  }
  return all;
}

bool was_shared(const Sensors& sensors) {
  return shows_other_users(sensors) || sensors.mps.value_or(false) || sensors.mig.value_or(false);
}

std::string describe_rate(const Measurement& one, double rate) {
  return one.metric == Metric::flops ? format_si(rate, "FLOP/s") : format_bandwidth(rate);
}

}  // namespace gpudyno
