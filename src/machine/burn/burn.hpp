#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "machine/burn/burner.hpp"
#include "result/result.hpp"

namespace gpudyno {

struct BurnRequest {
  std::vector<std::string> devices;
  double seconds = 0;
  std::optional<double> memory_share;  ///< Of each device's free memory.
  Plant plant = Plant::nowhere;
  SaveProgress save;
};

/// Called about once a second. Each Timeline holds only its device's latest point, if it has one.
using ShowBurn = std::function<void(double seconds, const std::vector<Timeline>& latest)>;

/// Loads all the devices at once, each in a worker of its own, and returns the evidence unjudged.
/// After an interrupt it returns what there is, marked as incomplete.
Result burn_machine(const BurnRequest& request, const ShowBurn& show);

}  // namespace gpudyno
