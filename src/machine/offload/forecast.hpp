// Whether a job is worth sending to a GPU, from what the devices were measured to do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/offload/amdahl.hpp"
#include "machine/offload/rates.hpp"

namespace gpudyno::offload {

/// The steps follow each other. In the kernel, arithmetic and memory overlap.
struct Timing {
  double overhead = 0;
  double upload = 0;
  double kernel = 0;  ///< All passes.
  double download = 0;
  /// "arithmetic", "memory", "transfers" or "overhead"; empty for a time that the user gave.
  std::string bound_by;

  [[nodiscard]] double total() const { return overhead + upload + kernel + download; }
};

struct Forecast {
  const DeviceRecord* device = nullptr;
  DeviceRates rates;
  std::optional<Timing> timing;
  std::string obstacle;                     ///< Why there is no timing.
  std::vector<const Measurement*> spoiled;  ///< The device's wrong and failed measurements.

  /// The rest is for a GPU whose host's CPU has a timing.
  std::optional<double> speed_up;
  std::optional<double> program_speed_up;
  /// The factor on the job's bytes from which the GPU wins at every size that it can hold. 0 if it
  /// always does, and empty if never.
  std::optional<double> break_even_scale;
  /// The fewest passes for which it wins. Empty if no number does.
  std::optional<double> break_even_reuse;
};

struct Answer {
  OffloadJob job;
  std::vector<Forecast> forecasts;                      ///< In the order of the Result's devices.
  std::map<std::string, std::vector<Scaling>> scaling;  ///< By host.

  /// Whether any GPU could be held against its CPU.
  [[nodiscard]] bool conclusive() const;
};

/// Points into `result`. Throws an input Error if the job is too large for every GPU.
Answer answer(const OffloadJob& job, const Result& result);

}  // namespace gpudyno::offload
