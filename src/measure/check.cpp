#include "measure/check.hpp"

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno {

Check check_ulps(const UlpTally& tally, double allowed_ulp) {
  if (!std::isfinite(tally.max_ulp)) {
    return {.fault = formatted("element {} is not a finite number in range, or was never written",
                               tally.worst_index)};
  }
  Check check{.error = tally.error()};
  // Squares of huge errors overflow, and JSON has no infinity.
  check.error->rms_ulp = std::min(check.error->rms_ulp, tally.max_ulp);
  if (tally.max_ulp > allowed_ulp) {
    check.fault = formatted("element {} is {} ULP off, and {} is allowed", tally.worst_index,
                            format_number(tally.max_ulp), allowed_ulp);
  }
  return check;
}

Check check_equal(const std::string& what, std::uint64_t value, std::uint64_t expected) {
  if (value == expected) return {.error = UlpError{}};
  return {.fault = formatted("{} is {} and should be {}", what, value, expected)};
}

}  // namespace gpudyno
