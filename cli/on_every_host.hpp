#pragma once

#include <chrono>
#include <functional>

#include "cli/outputs.hpp"
#include "worker/cluster.hpp"

namespace gpudyno {

/// What `run` and `burn` do around their measuring, alone or as one rank of many: they prepare the
/// outputs, get the evidence from `measure`, and the leader judges and writes it. What
/// `measure` offers on the way is saved once in each `period`.
Exit on_every_host(
    Outputs& outputs, const Criteria& criteria, std::chrono::seconds period,
    const std::function<std::optional<Result>(Cluster&, const SaveProgress&)>& measure);

}  // namespace gpudyno
