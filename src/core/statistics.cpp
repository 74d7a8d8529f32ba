#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gpudyno {
namespace {

/// How many samples may be dropped from each end of `count` while the rest still enclose the
/// median 95% of the time. The number of samples below the median is binomial.
std::size_t droppable(std::size_t count) {
  const auto n = static_cast<double>(count);
  double log_probability = -n * std::numbers::ln2;
  double tail = std::exp(log_probability);
  for (std::size_t dropped = 0;; ++dropped) {
    const auto k = static_cast<double>(dropped);
    log_probability += std::log((n - k) / (k + 1));
    tail += std::exp(log_probability);
    if (tail > 0.025) return dropped;
  }
}

}  // namespace

Estimate estimate_median(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  const std::size_t dropped = droppable(count);
  return {.median = (samples[(count - 1) / 2] + samples[count / 2]) / 2,
          .low = samples[dropped],
          .high = samples[count - 1 - dropped],
          .samples = static_cast<int>(count)};
}

bool tied(const Estimate& a, const Estimate& b) { return a.low <= b.high && b.low <= a.high; }

}  // namespace gpudyno
