#include "measure/seeded_data.hpp"

#include <algorithm>

#include "core/units.hpp"
#include "embedded/seeded_data_image.hpp"
#include "embedded/seeded_data_source.hpp"

namespace gpudyno {
namespace {

constexpr std::size_t usual_threads = 256;
constexpr std::size_t most_tallies = std::size_t{1} << 17;

}  // namespace

Formula seeded(u32 seed) { return weighted_sum(1, seed, 0, seed); }

Formula weighted_sum(float weight_a, u32 seed_a, float weight_b, u32 seed_b) {
  return {seed_a, static_cast<i32>(weight_a * 0x1p23F), seed_b,
          static_cast<i32>(weight_b * 0x1p23F)};
}

Formula power_of(u32 seed) { return {seed, 0, seed, 0}; }

SeededData::SeededData(Device& device, Queue& queue)
    : device_(&device),
      queue_(&queue),
      tallies_(device.allocate(most_tallies * sizeof(ExactTally))) {
  const auto module = device.load(
      {embedded::seeded_data_source(), embedded::seeded_data_image(), seeded_data_cpu_kernels()});
  fill_ = module->kernel("fill_seeded");
  compare_ = module->kernel("compare_exact");
}

void SeededData::fill(Span floats, u32 seed) {
  const u64 count = floats.bytes / sizeof(float);
  const std::size_t threads = std::min(usual_threads, fill_->max_threads());
  queue_->launch(*fill_, cover(device_->spec(), count, threads, 4 * threads),
                 {floats, count, seed});
}

void SeededData::poison(Span memory) { queue_->fill(memory, 0xff); }

Check SeededData::check(Span floats, const Formula& formula, double allowed_ulp) {
  const u64 count = floats.bytes / sizeof(float);
  const std::size_t threads =
      device_->spec().is_cpu() ? 1 : std::min(usual_threads, compare_->max_threads());
  // A CPU block is one thread, and many small ones would only keep the scheduler busy.
  const std::size_t room = device_->spec().is_cpu() ? 1024 : most_tallies - threads;
  const auto rows = static_cast<u32>(256 * (1 + count / (256 * room)));
  const std::size_t blocks = std::max<u64>(1, ceil_div(count, rows * threads));
  const Span tallies = tallies_.span().first(blocks * threads * sizeof(ExactTally));

  poison(tallies);
  queue_->launch(*compare_, Geometry::linear(blocks, threads),
                 {floats, count, rows, formula.seed_a, formula.weight_a, formula.seed_b,
                  formula.weight_b, tallies});
  UlpTally total{.count = count};
  for (const ExactTally& part : read_back<ExactTally>(*queue_, tallies)) {
    if (std::isnan(part.max_ulp)) return {.fault = "the kernel that checks left no answer"};
    total.merge({part.max_ulp, part.sum_of_squares, 0, part.worst_index});
  }
  return check_ulps(total, allowed_ulp);
}

}  // namespace gpudyno
