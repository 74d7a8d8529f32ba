#include "machine/burn/patterns.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "core/units.hpp"
#include "embedded/burn_image.hpp"
#include "embedded/burn_source.hpp"
#include "gpudyno/error.hpp"
#include "machine/burn/pattern.h"

namespace gpudyno {
namespace {

constexpr std::size_t pattern_threads = 256;

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through atomic_ref
void renew_pattern(Block block, u32* words, u64 first, u64 count, u32 pass, u64* fault) {
  const Range range = block.share(count);
  for (u64 i = range.begin; i < range.end; ++i) {
    if (pass > 0 && words[i] != pattern_word(pass - 1, first + i)) {
      std::atomic_ref(*fault).store(first + i + 1);
    }
    words[i] = pattern_word(pass, first + i);
  }
}

}  // namespace

PatternTest::PatternTest(Device& device, Queue& queue, double share)
    : queue_(&queue),
      renew_(device
                 .load({embedded::burn_source(),
                        embedded::burn_image(),
                        {{"renew_pattern", renew_pattern}}})
                 ->kernel("renew_pattern")),
      fault_(device.allocate(sizeof(u64))) {
  const Spec& spec = device.spec();
  const std::uint64_t free = device.free_bytes();
  const auto wanted = static_cast<std::uint64_t>(share * static_cast<double>(free));
  const std::uint64_t largest = std::min(spec.gpu && !spec.integrated ? 256 * MiB : 64 * MiB,
                                         spec.largest_buffer_bytes.value_or(UINT64_MAX));
  const std::uint64_t stretch = std::bit_floor(std::clamp(wanted / 8, MiB, std::max(MiB, largest)));
  try {
    do {
      stretches_.push_back(buffers_.emplace_back(device.allocate(stretch)).span());
    } while (bytes() + stretch <= wanted);
  } catch (const Error& error) {
    // Free memory is an estimate, and others may be taking it too.
    if (error.kind() != Error::Kind::out_of_memory || stretches_.empty()) throw;
  }
  geometry_ = cover(spec, stretch / sizeof(u32), pattern_threads, 4 * pattern_threads);
  queue.fill(fault_.span(), 0);
  while (steps_ < stretches_.size()) step();
  queue.finish();
}

double PatternTest::passes() const {
  return static_cast<double>(steps_) / static_cast<double>(stretches_.size()) - 1;
}

void PatternTest::step() {
  const u64 count = step_bytes() / sizeof(u32);
  const u64 first = steps_ % stretches_.size() * count;
  const auto pass = static_cast<u32>(steps_ / stretches_.size());
  queue_->launch(*renew_, geometry_, {next_stretch(), first, count, pass, fault_.span()});
  ++steps_;
}

std::optional<std::uint64_t> PatternTest::take_fault() {
  const u64 word_after = read_back<u64>(*queue_, fault_.span()).front();
  if (word_after == 0) return std::nullopt;
  queue_->fill(fault_.span(), 0);
  return (word_after - 1) * sizeof(u32);
}

}  // namespace gpudyno
