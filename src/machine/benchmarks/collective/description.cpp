#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/groups.hpp"

namespace gpudyno {

Description collective_description() {
  // A switch that adds up the numbers itself gives more bus bandwidth than the links carry.
  return {.group = "collective", .traits = [](const Measurement& /*one*/) {
            return Traits{.noise = 0.05, .may_pass_limit = true, .headline_per_variant = true};
          }};
}

}  // namespace gpudyno
