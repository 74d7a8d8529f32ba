#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "machine/offload/job.hpp"

namespace gpudyno::offload {

/// A rate as it was measured for several amounts of work.
struct RateCurve {
  std::string source;  ///< "gemm.multiply f32"
  std::map<double, double> rates;
  std::string library;

  /// Keeps the best for each amount.
  void add(double work, double seconds);
  /// Interpolated. Past the ends it stays as it is there.
  [[nodiscard]] double rate_at(double work) const;
  [[nodiscard]] double seconds_for(double work) const {
    return work > 0 ? work / rate_at(work) : 0;
  }
};

/// What a device was measured to do, as far as one job needs it.
struct DeviceRates {
  RateCurve arithmetic;
  RateCurve memory;
  RateCurve up;
  RateCurve down;
  /// Of a round trip that carries next to nothing.
  std::optional<double> overhead_seconds;
  /// The benchmarks that the job needs and the result lacks.
  std::vector<std::string> missing;
};

DeviceRates rates_for(const OffloadJob& job, const Spec& spec,
                      const std::vector<const Measurement*>& measured);

}  // namespace gpudyno::offload
