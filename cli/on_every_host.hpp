#pragma once

#include <functional>

#include "cli/outputs.hpp"
#include "worker/cluster.hpp"

namespace gpudyno {

/// What `run` and `burn` do around their measuring, alone or as one rank of many: they prepare the
/// outputs, get the evidence from `measure`, and the leader judges and writes it.
Exit on_every_host(Outputs& outputs, const Criteria& criteria,
                   const std::function<std::optional<Result>(Cluster&)>& measure);

}  // namespace gpudyno
