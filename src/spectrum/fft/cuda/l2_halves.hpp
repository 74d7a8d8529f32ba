// The L2 cache of an A100 or H100 is two halves, each serving half of the SMs, and the link between
// them is far slower than either. CUDA does not say which SM sits on which half, but an atomic on
// one address takes 270 to 320 cycles from one half and 460 to 510 from the other.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpudyno::spectrum::cuda {

struct L2Halves {
  static constexpr unsigned most_sms = 256;

  /// A bit for each SM of the second half. All are clear if the cache is of one piece.
  std::uint32_t second[most_sms / 32];
  float second_share;
};

/// From each SM's latency, which is 0 where it was not measured. Only a clear gap near the middle
/// makes two halves.
inline L2Halves halves_by_latency(const std::vector<unsigned>& cycles) {
  std::vector<unsigned> sorted = cycles;
  std::erase(sorted, 0U);
  std::ranges::sort(sorted);
  L2Halves halves{};
  for (std::size_t first = sorted.size() / 3 + 1; first < sorted.size() * 2 / 3; ++first) {
    if (sorted[first] < 1.2 * sorted[first - 1]) continue;
    for (unsigned sm = 0; sm < std::min<std::size_t>(cycles.size(), L2Halves::most_sms); ++sm)
      halves.second[sm / 32] |= (cycles[sm] >= sorted[first] ? 1U : 0U) << sm % 32;
    halves.second_share = 1 - static_cast<float>(first) / static_cast<float>(sorted.size());
    break;
  }
  return halves;
}

/// Of the current GPU; measured once. A wrong answer costs only speed.
L2Halves l2_halves();

}  // namespace gpudyno::spectrum::cuda
