#include "machine/benchmarks/powerspectrum/powerspectrum.hpp"

#include "embedded/powerspectrum_image.hpp"
#include "embedded/powerspectrum_source.hpp"
#include "machine/benchmarks/memory/kernels.hpp"
#include "machine/benchmarks/memory/streams.hpp"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

/// Two GEMMs and a sum, each rounded, stay within 1.25 ULP.
constexpr double power_allowed_ulp = 1.5;

std::vector<std::int64_t> thread_counts(const Bench& bench) {
  if (bench.spec().is_cpu()) return {bench.spec().threads};
  if (bench.quick() && !bench.series("powerspectrum.kernel")) return {256};
  return {32, 64, 128, 256, 512, 1024};
}

Case power_case(Bench& bench, const std::shared_ptr<Kernel>& kernel, const std::string& variant,
                std::int64_t threads, const StreamArrays& arrays) {
  const Span samples = arrays.a;
  const Span power = arrays.out.first(samples.bytes / 2);
  const u64 count = power.bytes / sizeof(float);
  const Geometry geometry =
      cover(bench.spec(), count, threads, threads * (variant == "wide" ? 4 : 1));
  return {.subject = {"powerspectrum.kernel", variant, {{"threads", threads}}},
          .bytes = samples.bytes + power.bytes,
          .flops = 3 * count,
          .headline = Headline::if_fastest,
          .poison = [&bench, power] { bench.data().poison(power); },
          .body = each_round(
              [=, &bench] { bench.queue().launch(*kernel, geometry, {power, samples, count}); }),
          .check =
              [&bench, power](std::uint64_t) {
                return bench.data().check(power, power_of(StreamArrays::seed_a), power_allowed_ulp);
              }};
}

void run_powerspectrum(Bench& bench) {
  const auto module =
      bench.device().load({embedded::powerspectrum_source(), embedded::powerspectrum_image(),
                           powerspectrum_cpu_kernels()});
  const std::vector<Buffer> buffers = allocate_arrays(bench.device(), 2);
  const StreamArrays arrays{buffers[0].span(), buffers[0].span(), buffers[1].span()};
  bench.data().fill(arrays.a, StreamArrays::seed_a);

  // The limit is the copy of memory.copy, timed in the same rounds.
  Case copy = stream_case(bench, *bench.device().load(memory_program()), "copy", arrays);
  copy.subject.benchmark = "powerspectrum.copy";
  copy.yardstick = true;

  std::vector<Case> variants{copy};
  for (const std::string variant : {"plain", "fma", "split", "wide"}) {
    if (!bench.wants("powerspectrum.kernel")) break;
    const auto kernel = module->kernel("power_" + variant);
    for (const std::int64_t threads : thread_counts(bench)) {
      variants.push_back(power_case(bench, kernel, variant, threads, arrays));
    }
  }
  // For the headline, only the fastest of these many variants is wanted.
  bench.measure(variants, bench.series("powerspectrum.kernel") ? bench.effort() : Effort::quick());
}

}  // namespace

Group powerspectrum_group() {
  return {.name = "powerspectrum",
          .headlines = {"powerspectrum.kernel"},
          .extras = {"powerspectrum.copy"},
          .run = run_powerspectrum};
}

}  // namespace gpudyno
