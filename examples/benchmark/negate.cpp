// gpudyno with one more benchmark, which measures out = -in. Try: gpudyno_negate run negate
#include "cli/program.hpp"
#include "embedded/negate_image.hpp"
#include "embedded/negate_source.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

void negate_on_cpu(Block block, float* out, const float* in, u64 count) {
  const Range range = block.share(count);
  for (u64 i = range.begin; i < range.end; ++i) out[i] = -in[i];
}

void run_negate(Bench& bench) {
  const Program program{
      embedded::negate_source(), embedded::negate_image(), {{"negate", negate_on_cpu}}};
  const auto kernel = bench.device().load(program)->kernel("negate");
  const std::vector<Buffer> arrays = allocate_arrays(bench.device(), 2);
  const Span in = arrays[0].span();
  const Span out = arrays[1].span();
  const u64 count = in.bytes / sizeof(float);
  const Geometry geometry = cover(bench.spec(), count, 256, 256);
  bench.data().fill(in, 1);

  bench.measure({{
      .subject = {"negate.array", "plain", bytes_param(in.bytes)},
      .bytes = 2 * in.bytes,
      .rated_limit = bench.spec().rated.memory,
      .poison = [&] { bench.data().poison(out); },
      .body = each_round([&] { bench.queue().launch(*kernel, geometry, {out, in, count}); }),
      .check = [&](u64) { return bench.data().check(out, weighted_sum(-1, 1, 0, 1), 0); },
  }});
}

Group negate_group() { return {.name = "negate", .extras = {"negate.array"}, .run = run_negate}; }

/// A GPU under half of its rated memory bandwidth gets the finding slow-memory, and one that lags
/// its siblings gets slow-card.
Traits negate_traits(const Measurement& /*one*/) {
  return {.bound = Bound::memory, .sound_share = 0.5, .steady = true};
}

Description negate_description() { return {.group = "negate", .traits = negate_traits}; }

}  // namespace
}  // namespace gpudyno

int main(int count, char** arguments) {
  gpudyno::Catalog groups = gpudyno::catalog();
  groups.push_back(gpudyno::negate_group());
  gpudyno::descriptions().push_back(gpudyno::negate_description());
  return gpudyno::run_program({arguments + 1, arguments + count}, groups);
}
