#include "device/staging/copy_ways.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

#include "core/units.hpp"
#include "device/staging/uncached_copy.hpp"

namespace gpudyno {
namespace {

/// In a row, so that the later ones find the slots where that way leaves them.
constexpr std::size_t trials_a_way = 4;

void cached_copy(char* to, const char* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

/// Leaves the slot in the shared cache: that spares memory's bandwidth, and a GPU reads from there
/// faster than from a core's own. Processors that lack the instruction ignore it.
void demoted_copy(char* to, const char* from, std::size_t bytes) {
  constexpr std::size_t piece = 16 * KiB;
  for (std::size_t start = 0; start < bytes; start += piece) {
    const std::size_t count = std::min(piece, bytes - start);
    std::memcpy(to + start, from + start, count);
#ifdef __x86_64__
    for (std::size_t line = 0; line < count; line += 64)
      asm volatile("cldemote %0" : : "m"(to[start + line]));
#endif
  }
}

}  // namespace

std::vector<CopyWay> upload_ways() {
  return {{uncached_copy, 2 * MiB}, {cached_copy, 2 * MiB}, {demoted_copy, 512 * KiB, 16}};
}

std::vector<CopyWay> download_ways() { return {{uncached_copy, 2 * MiB}, {cached_copy, 2 * MiB}}; }

CopyWays::CopyWays(std::vector<CopyWay> ways, std::size_t trial_bytes)
    : ways_(std::move(ways)), trial_bytes_(trial_bytes), least_seconds_(ways_.size(), HUGE_VAL) {}

void CopyWays::travel(std::size_t bytes, const Leg& leg) {
  std::size_t done = 0;
  for (; trials_ < trials_a_way * ways_.size() && bytes - done >= trial_bytes_; ++trials_) {
    const auto start = std::chrono::steady_clock::now();
    leg(ways_[trials_ / trials_a_way], done, trial_bytes_);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    double& least = least_seconds_[trials_ / trials_a_way];
    least = std::min(least, taken.count());
    done += trial_bytes_;
  }
  const auto fastest = std::ranges::min_element(least_seconds_) - least_seconds_.begin();
  if (done < bytes) leg(ways_[bytes < trial_bytes_ ? 0 : fastest], done, bytes - done);
}

}  // namespace gpudyno
