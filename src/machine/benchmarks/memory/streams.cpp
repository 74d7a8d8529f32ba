#include "machine/benchmarks/memory/streams.hpp"

#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

constexpr float stream_scalar = 0x1.6a09e4p-1F;
constexpr std::size_t stream_threads = 128;

struct StreamKind {
  Formula formula;
  std::uint64_t arrays;
  std::uint64_t flops_per_element;
  double allowed_ulp;
};

StreamKind stream_kind(const std::string& name) {
  constexpr u32 a = StreamArrays::seed_a;
  constexpr u32 b = StreamArrays::seed_b;
  if (name == "copy") return {seeded(a), 2, 0, 0};
  if (name == "scale") return {weighted_sum(stream_scalar, a, 0, b), 2, 1, 0.5};
  if (name == "add") return {weighted_sum(1, a, 1, b), 3, 1, 0.5};
  // A CPU without FMA rounds twice.
  return {weighted_sum(stream_scalar, a, 1, b), 3, 2, 1};
}

Case writing_case(Bench& bench, const std::string& name, Span out, const StreamKind& kind,
                  std::function<void()> once) {
  return {.subject = {"memory." + name, "vector", bytes_param(out.bytes)},
          .bytes = kind.arrays * out.bytes,
          .flops = kind.flops_per_element * (out.bytes / sizeof(float)),
          .rated_limit = bench.spec().rated.memory,
          .poison = [&bench, out] { bench.data().poison(out); },
          .body = each_round(std::move(once)),
          .check =
              [&bench, out, kind](std::uint64_t) {
                return bench.data().check(out, kind.formula, kind.allowed_ulp);
              }};
}

}  // namespace

Case write_case(Bench& bench, Span out) {
  constexpr u32 seed = 3;
  Case write = writing_case(bench, "write", out, {seeded(seed), 1, 0, 0},
                            [&bench, out] { bench.data().fill(out, seed); });
  write.headline = Headline::yes;
  return write;
}

Case stream_case(Bench& bench, Module& module, const std::string& name,
                 const StreamArrays& arrays) {
  const u64 count = arrays.out.bytes / sizeof(float);
  const Geometry geometry = cover(bench.spec(), count, stream_threads, 4 * stream_threads);
  return writing_case(bench, name, arrays.out, stream_kind(name),
                      [=, &bench, kernel = module.kernel("stream_" + name)] {
                        bench.queue().launch(
                            *kernel, geometry,
                            {arrays.out, arrays.a, arrays.b, stream_scalar, count});
                      });
}

Case driver_copy_case(Bench& bench, const StreamArrays& arrays) {
  Case copy = writing_case(bench, "copy", arrays.out, stream_kind("copy"),
                           [&bench, arrays] { bench.queue().copy(arrays.out, arrays.a); });
  copy.subject.variant = "driver";
  return copy;
}

}  // namespace gpudyno
