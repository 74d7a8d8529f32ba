// A slow timing may be a neighbour's burst of work, so it counts only if it repeats.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// Gives new measurements of these benchmarks.
using MeasureAgain = std::function<std::vector<Measurement>(
    DeviceRecord& device, const std::vector<std::string>& benchmarks)>;

/// Where a device's timings would be a fault, measures those that are judged once more. Of the two
/// timings of a case the faster stays, unless it is impossible; a wrong answer stays in any case.
void repeat_faulty_timings(Result& result, const MeasureAgain& measure);

}  // namespace gpudyno
