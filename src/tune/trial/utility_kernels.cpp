#include "tune/trial/utility_kernels.hpp"

#include <algorithm>
#include <numeric>

#include "core/units.hpp"
#include "embedded/utility_kernels_image.hpp"
#include "embedded/utility_kernels_source.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::tune {
namespace {

constexpr u64 most_tally_blocks = 2048;
constexpr std::size_t hashes_at_once = 32;

}  // namespace

UtilityKernels::UtilityKernels(Device& device, Queue& queue)
    : device_(&device),
      queue_(&queue),
      tallies_(device.allocate(most_tally_blocks * hashes_at_once * sizeof(u64))) {
  static_assert(sizeof(NumberTally) <= hashes_at_once * sizeof(u64));
  try {
    const auto module = device.load({embedded::utility_kernels_source(),
                                     embedded::utility_kernels_image(), utility_kernels_for_cpu()});
    fill_random_ = module->kernel("fill_random");
    fill_value_ = module->kernel("fill_value");
    nudge_ = module->kernel("nudge");
    raise_slack_ = module->kernel("raise_slack");
    widen_ = module->kernel("widen");
    hash_ = module->kernel("hash_bytes");
    compare_ = module->kernel("compare_numbers");
  } catch (const Error& error) {
    if (!device.spec().is_opencl()) throw;
    throw Error(Error::Kind::unavailable,
                std::string("tune checks in f64, which this device may lack: ") + error.what());
  }
}

std::size_t UtilityKernels::launch(const Kernel& kernel, std::vector<Argument> arguments,
                                   u64 count) {
  const bool cpu = !device_->spec().is_cuda() && !device_->spec().is_opencl();
  const std::size_t threads = cpu ? 1 : std::min<std::size_t>(TALLY_THREADS, kernel.max_threads());
  const u64 rows = std::max<u64>(cpu ? 1 << 15 : 16, ceil_div(count, most_tally_blocks * threads));
  const std::size_t blocks = ceil_div(count, rows * threads);
  arguments.emplace_back(count);
  arguments.emplace_back(static_cast<u32>(rows));
  queue_->launch(kernel, Geometry::linear(blocks, threads), arguments);
  return blocks;
}

void UtilityKernels::fill_random(const Array& array, const Distribution& numbers) {
  sprinkle(array, {numbers, array.numbers()}, numbers);
}

void UtilityKernels::sprinkle(const Array& array, const Sprinkle& where,
                              const Distribution& numbers) {
  launch(
      *fill_random_,
      {array.span, array.type.format, i32{numbers.normal ? 1 : 0}, numbers.offset, numbers.spread,
       numbers.seed, numbers.row, i32{numbers.rising ? 1 : 0}, numbers.octaves, numbers.centre,
       i32{numbers.whole ? 1 : 0}, array.numbers() / where.places, where.numbers.seed + 1},
      where.places);
}

void UtilityKernels::nudge(const Array& array, double share, u64 seed) {
  launch(*nudge_, {array.span, array.type.format, share, seed}, array.numbers());
}

void UtilityKernels::raise_slack(Span slack, const Array& others, const Array& answers,
                                 double factor) {
  launch(*raise_slack_,
         {slack, others.span, others.type.format, answers.span, answers.type.format, factor},
         others.numbers());
}

void UtilityKernels::fill_value(const Array& array, const std::string& element) {
  const std::size_t bytes = array.type.part_bytes();
  u64 even = 0;
  u64 odd = 0;
  std::memcpy(&even, element.data(), bytes);
  std::memcpy(&odd, &element[element.size() - bytes], bytes);
  launch(*fill_value_, {array.span, array.type.format.bits, even, odd}, array.numbers());
}

void UtilityKernels::convert(const Array& to, const Array& from) {
  if (to.type.name == from.type.name) {
    queue_->copy(to.span, from.span);
    return;
  }
  launch(*widen_, {to.span, from.span, from.type.format}, from.numbers());
}

NumberTally UtilityKernels::compare(const Array& values, const Array& answers,
                                    const Allowance& allowance, Span slack) {
  const bool has_slack = slack.bytes > 0;
  const std::size_t blocks =
      launch(*compare_,
             {values.span, values.type.format, answers.span, answers.type.format,
              static_cast<i32>(values.type.parts - 1), allowance.max_ulp, allowance.scale,
              allowance.atol, allowance.rtol, allowance.largest, has_slack ? slack : answers.span,
              i32{has_slack ? 1 : 0}, tallies_.span()},
             values.numbers());
  const auto parts =
      read_back<NumberTally>(*queue_, tallies_.span().first(blocks * sizeof(NumberTally)));
  return std::accumulate(parts.begin(), parts.end(), NumberTally{}, merged_tally);
}

std::size_t UtilityKernels::start_hash(Span span, std::size_t slot) {
  // OpenCL can pass only aligned parts of a buffer, so the kernel gets all of it.
  const u64 begin = span.offset;
  const u64 end = begin + span.bytes;
  return launch(*hash_,
                {Span{span.memory, 0, end}, begin, end, tallies_.span(), static_cast<u32>(slot)},
                ceil_div(end, 8) - begin / 8);
}

std::vector<u64> UtilityKernels::hash(const std::vector<Span>& spans) {
  std::vector<u64> hashes;
  while (hashes.size() < spans.size()) {
    std::vector<std::size_t> slots{0};
    for (std::size_t i = hashes.size(); i < spans.size() && slots.size() <= hashes_at_once; ++i) {
      slots.push_back(slots.back() + start_hash(spans[i], slots.back()));
    }
    const auto parts = read_back<u64>(*queue_, tallies_.span().first(slots.back() * sizeof(u64)));
    for (std::size_t i = 1; i < slots.size(); ++i) {
      hashes.push_back(
          std::accumulate(parts.data() + slots[i - 1], parts.data() + slots[i], u64{0}));
    }
  }
  return hashes;
}

u64 UtilityKernels::cache_bytes() const {
  // OpenCL does not tell a GPU's last cache; few are larger than this.
  const Spec& spec = device_->spec();
  return std::clamp(spec.last_cache_bytes.value_or(128 * MiB), MiB,
                    std::max(MiB, spec.memory_bytes / 16));
}

void UtilityKernels::evict_cache() {
  if (ballast_.bytes() == 0) {
    ballast_ = device_->allocate(round_down(2 * cache_bytes(), 8));
    fill_random({ballast_.span(), element_type("u64")}, {.spread = 0x1p63});
  }
  start_hash(ballast_.span(), 0);
}

}  // namespace gpudyno::tune
