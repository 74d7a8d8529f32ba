// Finds what is to blame for a collective by trying its parts, GPUs or hosts, in pairs.
#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace gpudyno {

using PartPair = std::pair<std::size_t, std::size_t>;

/// The pairs share no part, and run at the same time. A rate of 0 is a pair that failed.
using TryPairs = std::function<std::vector<double>(const std::vector<PartPair>&)>;

struct Culprits {
  std::vector<std::size_t> parts;  ///< Bad with two partners that are good with others.
  std::vector<PartPair> links;     ///< Bad together, and each good with another.

  [[nodiscard]] bool empty() const { return parts.empty() && links.empty(); }
};

struct Narrowing {
  std::size_t parts = 0;
  /// Whether all pairs should be about as fast, so that one under 70% of the others is bad.
  bool by_speed = false;
  /// Whether something is known to be wrong. If not, the search ends once all parts have passed.
  bool suspected = true;
};

/// Empty if no pair is bad, or if all are.
Culprits narrow_down(const Narrowing& search, const TryPairs& try_pairs);

}  // namespace gpudyno
