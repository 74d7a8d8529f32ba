#include <hwy/targets.h>

#include <algorithm>
#include <chrono>
#include <fstream>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "core/format.hpp"
#include "core/rated.hpp"
#include "device/cpu/cpu.hpp"
#include "device/topology.hpp"

namespace gpudyno {
namespace {

#if defined(__x86_64__)

/// Bits that a core's multiply-add units take a clock, with the instructions that we use. No
/// processor reports it, so it goes by family; the few that have less than their family's best
/// show a low share.
std::optional<int> fma_bits_per_clock() {
  const bool wide = (hwy::SupportedTargets() & HWY_AVX3) != 0;
  if ((hwy::SupportedTargets() & HWY_AVX2) == 0) return std::nullopt;
  unsigned signature = 0;
  unsigned unused = 0;
  __get_cpuid(1, &signature, &unused, &unused, &unused);
  const unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
  const unsigned model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
  if (__builtin_cpu_is("intel")) {
    // Cannon Lake, Ice Lake, Tiger Lake and Rocket Lake for clients have one 512-bit unit.
    const bool client = family == 6 && (model == 0x66 || model == 0x7d || model == 0x7e ||
                                        model == 0x8c || model == 0x8d || model == 0xa7);
    return wide && !client ? 1024 : 512;
  }
  if (!__builtin_cpu_is("amd")) return std::nullopt;
  if (family == 0x17) return model < 0x30 ? 256 : 512;  // Zen 1, Zen 2
  if (family == 0x19) return 512;                       // Zen 3, Zen 4
  if (family == 0x1a) return wide ? 1024 : 512;         // Zen 5
  return std::nullopt;
}

#else

std::optional<int> fma_bits_per_clock() { return std::nullopt; }

#endif

/// Each addition waits for the one before, and takes one clock on every processor.
[[gnu::optimize("O2"), gnu::no_sanitize("address", "undefined")]]  // NOLINT: GCC's attribute
double
time_clock() {
  constexpr int passes = 20000;
  constexpr int additions = 100;
  double best = 0;
  for (int attempt = 0; attempt < 20; ++attempt) {
    // Some cores fold the addition of a constant away, so the step is a time stamp.
    const auto start = std::chrono::steady_clock::now();
    const auto step = static_cast<std::uint64_t>(start.time_since_epoch().count());
    std::uint64_t sum = 0;
    for (int pass = 0; pass < passes; ++pass) {
#pragma GCC unroll 100
      for (int i = 0; i < additions; ++i) {
        sum += step;
        asm volatile("" : "+r"(sum));
      }
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, passes * additions / time.count());
  }
  return best;
}

/// The mean top clock of these threads. Virtual machines seldom tell it.
std::optional<double> reported_clock(const std::vector<int>& threads) {
  double sum = 0;
  for (const int thread : threads) {
    std::ifstream file(formatted("/sys/devices/system/cpu/cpu{}/cpufreq/cpuinfo_max_freq", thread));
    double kilohertz = 0;
    if (!(file >> kilohertz) || kilohertz <= 0) return std::nullopt;
    sum += 1000 * kilohertz;
  }
  return sum / static_cast<double>(threads.size());
}

std::string vector_instructions() {
  // Better targets have lower bits.
  const auto usable = hwy::SupportedTargets() & HWY_TARGETS;
  const std::string name = hwy::TargetName(usable & -usable);
  return name.starts_with("AVX3") ? "AVX-512" : name;
}

}  // namespace

Spec describe_cpu() {
  const Topology topology;
  const std::vector<int> threads = topology.working_threads();
  Spec spec{.id = "cpu",
            .name = topology.model(),
            .architecture = vector_instructions(),
            .integrated = true,
            .sms = topology.cores_of(threads),
            .threads = static_cast<int>(threads.size()),
            .clock_hz = reported_clock(threads),
            .memory_bytes = topology.memory_bytes(),
            .cache_bytes = topology.caches_of(threads.front())};
  if (!spec.clock_hz) {
    spec.clock_hz = time_clock();
    spec.clock_measured = true;
  }
  if (const std::uint64_t bytes = topology.last_cache_of(threads)) spec.last_cache_bytes = bytes;
  if (const std::optional<int> bits = fma_bits_per_clock()) {
    spec.operations_per_clock = {.f32 = 2 * *bits / 32, .f64 = 2 * *bits / 64};
  }
  spec.rated = rated_limits(spec);
  return spec;
}

}  // namespace gpudyno
