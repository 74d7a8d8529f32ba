#include "tune/referee/speed.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/rated.hpp"
#include "core/units.hpp"

namespace gpudyno::tune {

std::optional<double> tensor_limit(const Spec& device, const std::string& type) {
  const std::optional<TensorRate> rate = tensor_rate(device, type);
  if (!rate || !device.clock_hz) return std::nullopt;
  return rate->most * device.sms * *device.clock_hz;
}

SpeedCeiling speed_ceiling(const TuningProblem& problem, const Spec& device,
                           const MeasuredLimits& measured, const std::string& tensor_type) {
  const auto times = [](double factor, std::optional<double> rate) {
    return rate ? std::optional(factor * *rate) : std::nullopt;
  };
  SpeedCeiling ceiling{.cache_bytes =
                           static_cast<double>(device.last_cache_bytes.value_or(128 * MiB))};
  // A measured limit is only what our kernel reached, on a CPU perhaps while others had its cores.
  ceiling.memory = device.gpu && device.rated.memory ? times(1.15, device.rated.memory)
                                                     : times(device.gpu ? 2 : 8, measured.memory);
  if (problem.python) {
    // A callable may reach any unit of the device through a library.
    ceiling.arithmetic =
        device.gpu ? times(5, tensor_limit(device, "f16")) : times(32, measured.arithmetic);
  } else if (!tensor_type.empty()) {
    // Sparse matrices double the rate, and a GPU may boost past its rated clock.
    ceiling.arithmetic = times(2.5, tensor_limit(device, tensor_type));
  } else if (device.gpu && device.rated.operations.f32) {
    // One instruction may take two halves or four bytes.
    const bool packed = std::ranges::any_of(problem.operands, [](const Operand& one) {
      return one.is_buffer() && (!one.type.is_real() || one.type.format.bits < 32);
    });
    ceiling.arithmetic = times(packed ? 6 : 1.5, device.rated.operations.f32);
  } else {
    // It may have matrix or vector units that our benchmark does not use.
    ceiling.arithmetic = times(32, measured.arithmetic);
  }
  return ceiling;
}

Response check_speed(const TuningProblem& problem, Configuration configuration, double seconds,
                     const SpeedCeiling& ceiling) {
  // No cache is this many times as fast as memory.
  constexpr double cache_gain = 32;
  const Bindings bindings = problem.bindings(configuration);
  const auto operations = static_cast<double>(problem.operations(bindings));
  const auto bytes = static_cast<double>(problem.bytes_moved(bindings));
  const auto too_fast = [&](const std::string& work, double needed, std::string_view doubt) {
    return formatted("it took {}, and this device needs over {} for {}: it skips work, or {}",
                     format_seconds(seconds), format_seconds(needed), work, doubt);
  };
  if (ceiling.arithmetic && operations / *ceiling.arithmetic > seconds) {
    return {Response::Kind::wrong,
            too_fast(format_si(operations, "FLOP"), operations / *ceiling.arithmetic,
                     "'flops' counts operations that it need not do")};
  }
  if (!ceiling.memory) return {Response::Kind::unfit, "the device's limits are not known"};
  const double needed = std::max(bytes - ceiling.cache_bytes, bytes / cache_gain) / *ceiling.memory;
  if (needed <= seconds) return {};
  return {problem.bytes ? Response::Kind::wrong : Response::Kind::broken,
          too_fast(format_si(bytes, "B"), needed,
                   problem.bytes ? "'bytes' counts traffic that it does not need"
                                 : "it needs only part of its arrays, which 'bytes' can say")};
}

}  // namespace gpudyno::tune
