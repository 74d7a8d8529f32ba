#include "machine/placement/preference.hpp"

#include <algorithm>
#include <map>
#include <variant>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "device/device_id.hpp"
#include "machine/benchmarks/cores/ranking.hpp"

namespace gpudyno {
namespace {

/// Why a saved result is of no use here.
using Mismatch = std::string;

Preference from_topology(const Topology& topology, const Spec& gpu) {
  const std::vector<Core> allowed = topology.allowed_cores();
  const std::vector<Core> near = topology.cores_near(gpu.pci_address);
  if (gpu.is_cpu()) return {allowed, false, "From the topology: every allowed core is the CPU's."};
  if (near.empty())
    return {allowed, false, "From the topology, which does not show where the GPU is."};
  return {near, false,
          near == allowed ? "From the topology: no allowed core is nearer to the GPU than another."
                          : "From the topology: these cores are the nearest to the GPU."};
}

/// A UUID is proof enough: containers rename hosts, and CUDA_VISIBLE_DEVICES renumbers GPUs.
bool records(const DeviceRecord& device, const Spec& gpu, const std::string& host) {
  if (!gpu.uuid.empty())
    return bare_uuid(device.spec.uuid) == bare_uuid(gpu.uuid) &&
           device.spec.pci_address == gpu.pci_address;
  return device.host == host && device.spec.id == gpu.id && device.spec.name == gpu.name;
}

const Core* core_with(const std::vector<Core>& cores, int thread) {
  const auto found = std::ranges::find_if(
      cores, [&](const Core& core) { return std::ranges::count(core.threads, thread) > 0; });
  return found == cores.end() ? nullptr : &*found;
}

/// The allowed cores that are tied for best, then the untried ones whose cache has only such.
std::vector<Core> good_cores(const std::vector<Core>& allowed, const CoreRanking& ranking) {
  std::vector<Core> good;
  std::map<std::pair<int, int>, bool> cache_is_good;
  for (const CoreTime& time : ranking.tied) {
    const Core& core = *core_with(allowed, time.core);
    if (std::ranges::count(good, core) == 0) good.push_back(core);
    cache_is_good[{core.node, core.cache}] = true;
  }
  for (const CoreTime& time : ranking.slower) {
    const Core& core = *core_with(allowed, time.core);
    cache_is_good[{core.node, core.cache}] = false;
  }
  for (const Core& core : allowed) {
    if (cache_is_good[{core.node, core.cache}] && std::ranges::count(good, core) == 0)
      good.push_back(core);
  }
  return good;
}

std::variant<Preference, Mismatch> from_times(const Topology& topology, const Spec& gpu,
                                              std::vector<CoreTime> times) {
  const std::vector<Core> allowed = topology.allowed_cores();
  std::erase_if(times,
                [&](const CoreTime& time) { return core_with(allowed, time.core) == nullptr; });
  for (const CoreTime& time : times) {
    if (core_with(allowed, time.core)->node != time.node) return "has other NUMA nodes";
  }
  // A run that was bound far from the GPU, or to one core, would find its few cores equal.
  for (const Core& core : from_topology(topology, gpu).cores) {
    if (std::ranges::count(times, core.node, &CoreTime::node) == 0) {
      return formatted("tried no allowed core of NUMA node {}", core.node);
    }
  }
  const CoreRanking ranking = rank_cores(times);
  if (ranking.slower.empty()) {
    std::vector<Core> cores = allowed;
    std::erase_if(cores, [&](const Core& core) {
      return std::ranges::count(times, core.node, &CoreTime::node) == 0;
    });
    return Preference{cores, true, "From the saved result: no core tried is better than another."};
  }
  return Preference{
      good_cores(allowed, ranking), true,
      formatted("From the saved result: the worst core takes {} longer than the best.",
                format_share(ranking.cost_of_worst()))};
}

std::variant<Preference, Mismatch> from_result(const Topology& topology, const Spec& gpu,
                                               const std::string& host, const Result& saved) {
  const auto device = std::ranges::find_if(
      saved.devices, [&](const DeviceRecord& one) { return records(one, gpu, host); });
  if (device == saved.devices.end()) return "does not hold this GPU";
  const auto machine = std::ranges::find(saved.hosts, device->host, &Host::name);
  if (machine == saved.hosts.end() || !machine->topology) return "holds no topology";
  const std::vector<CoreTime> times =
      core_times(measurements_by_device(saved).at(device - saved.devices.begin()));
  if (times.empty()) return "has no times of cores for this GPU ('gpudyno run cores' takes them)";
  // Fewer may show now, in a cpuset. More means that the result knows only a part of the machine.
  if (machine->topology->threads < topology.threads()) {
    return formatted("saw {}, and there are {} here",
                     count_of(machine->topology->threads, "hardware thread"), topology.threads());
  }
  return from_times(topology, gpu, times);
}

}  // namespace

Preference prefer_cores(const Topology& topology, const Spec& gpu, const std::string& host,
                        const Result* saved) {
  Preference guess = from_topology(topology, gpu);
  if (saved == nullptr) return guess;
  const std::variant<Preference, Mismatch> found = from_result(topology, gpu, host, *saved);
  if (const auto* measured = std::get_if<Preference>(&found)) return *measured;
  guess.reason += formatted(" The saved result {}.", std::get<Mismatch>(found));
  return guess;
}

}  // namespace gpudyno
