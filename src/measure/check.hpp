#pragma once

#include <optional>
#include <string>

#include "core/ulp.hpp"

namespace gpudyno {

/// What comparing an output with its reference showed.
struct Check {
  std::string fault;  ///< Empty if the output is right.
  std::optional<UlpError> error;
  std::string remark;  ///< What else it noticed of a right output.

  [[nodiscard]] bool right() const { return fault.empty(); }
};

/// Right if no element is more than `allowed_ulp` off.
Check check_ulps(const UlpTally& tally, double allowed_ulp);

/// For whole numbers, which are right or wrong. `what` names the number.
Check check_equal(const std::string& what, std::uint64_t value, std::uint64_t expected);

}  // namespace gpudyno
