#include "measure/stopping.hpp"

#include <algorithm>
#include <numeric>

#include "core/statistics.hpp"

namespace gpudyno {
namespace {

double total_of(const std::vector<double>& seconds) {
  return std::accumulate(seconds.begin(), seconds.end(), 0.0);
}

/// Samples too short to ever spend the time.
constexpr std::size_t most_samples = 200;

}  // namespace

bool warmed_up(const std::vector<double>& seconds, const Effort& effort) {
  constexpr std::ptrdiff_t window = 3;
  constexpr double settled = 1.02;
  if (total_of(seconds) >= effort.warm_up_seconds || seconds.size() >= most_samples) return true;
  if (std::ssize(seconds) < window) return false;
  const auto [fastest, slowest] = std::minmax_element(seconds.end() - window, seconds.end());
  return *slowest <= settled * *fastest;
}

bool sampled_enough(const std::vector<double>& seconds, const Effort& effort) {
  if (seconds.size() < fewest_samples) return false;
  return total_of(seconds) >= effort.budget_seconds || seconds.size() >= most_samples ||
         estimate_median(seconds).spread() <= effort.tight_spread;
}

}  // namespace gpudyno
