#pragma once

#include "result/result.hpp"

namespace gpudyno {

/// A measurement's figure, with the 95% interval that follows from that of its time.
inline Estimate figure_range(const Measurement& one) {
  const Estimate& time = one.seconds.value();
  if (one.metric == Metric::latency) return time;
  const double rate = one.figure();
  return {rate, rate * time.median / time.high, rate * time.median / time.low, time.samples};
}

}  // namespace gpudyno
