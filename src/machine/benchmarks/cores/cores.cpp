#include "machine/benchmarks/cores/cores.hpp"

#include <algorithm>
#include <map>

#include "core/units.hpp"
#include "machine/benchmarks/cores/visits.hpp"

namespace gpudyno {
namespace {

/// For one benchmark and variant on one GPU. The GPUs share a full run's minute.
double seconds_for_cores(const Bench& bench, const std::string& benchmark) {
  if (bench.quick()) return 0.03;
  if (!bench.series(benchmark)) return 0.15;
  const double seconds =
      std::min(0.5, 2.0 / static_cast<double>(std::max<std::size_t>(1, bench.gpus().size())));
  return benchmark == "cores.roundtrip" ? 4 * seconds : seconds;
}

void run_cores(Bench& bench) {
  const Topology topology(Topology::Pci::read);
  const Handle<const Topology*> unbind(
      &topology, [](const Topology* machine) { set_thread_affinity(machine->allowed_threads()); });
  const std::vector<Core> all = topology.allowed_cores();
  // Each case takes ten runs at the least, so many cores and GPUs get shorter ones.
  const bool crowded = bench.series("cores.roundtrip") && all.size() * bench.gpus().size() > 512;
  const std::uint64_t window = crowded ? 2 * MiB : 8 * MiB;
  Visits visits(bench, topology, bench.quick() ? MiB : window);

  const auto visit_all = [&](const std::string& benchmark, HostMemory kind) {
    if (!bench.wants(benchmark)) return;
    std::vector<Case> variants;
    for (const Core& core : bench.series(benchmark) ? all : sample_cores(all)) {
      variants.push_back(visits.declare(benchmark, kind, core));
    }
    bench.measure(variants, effort_within(seconds_for_cores(bench, benchmark), variants.size()));
  };
  visit_all("cores.roundtrip", HostMemory::pinned);
  for (const char* benchmark : {"cores.upload", "cores.download"}) {
    visit_all(benchmark, HostMemory::pinned);
    visit_all(benchmark, HostMemory::pageable);
  }
  visit_all("cores.latency", HostMemory::pinned);
}

}  // namespace

std::vector<Core> sample_cores(const std::vector<Core>& cores) {
  constexpr std::size_t enough = 8;
  std::map<std::pair<int, int>, std::vector<Core>> groups;
  for (const Core& core : cores) groups[{core.node, core.cache}].push_back(core);
  std::vector<Core> sample;
  for (const auto& [key, group] : groups) {
    const std::size_t taken = std::min<std::size_t>(group.size(), ceil_div(enough, groups.size()));
    // From the middle of each stretch, since the first core often serves the interrupts.
    for (std::size_t i = 0; i < taken; ++i)
      sample.push_back(group[(2 * i + 1) * group.size() / (2 * taken)]);
  }
  return sample;
}

Effort effort_within(double seconds, std::size_t cases) {
  return {.sample_seconds = 2e-4,
          .warm_up_seconds = 0,
          .budget_seconds = seconds / static_cast<double>(cases)};
}

Group cores_group() {
  return {.name = "cores",
          .headlines = {"cores.roundtrip"},
          .extras = {"cores.upload", "cores.download", "cores.latency"},
          .run = run_cores,
          .applies = [](const Spec& spec) { return !spec.is_cpu(); },
          .shared = {"cores"}};
}

}  // namespace gpudyno
