// The two jobs of a burn, each with the parent's call beside the worker's answer.
#pragma once

#include <functional>
#include <optional>

#include "machine/burn/burner.hpp"
#include "worker/serve.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno {

/// The work that a device was given.
struct BurnPlan {
  Subject gemm = {"burn.multiply"};
  std::uint64_t round_flops = 0;
  std::uint64_t step_bytes = 0;
  std::uint64_t memory_bytes = 0;
};

std::optional<Fault> prepare_burn_in_worker(Supervisor& supervisor, const Spec& device,
                                            double memory_share, BurnPlan& plan);

/// Burns what was prepared for this long, and at least until there are enough samples.
std::optional<Fault> burn_in_worker(Supervisor& supervisor, double seconds, Plant plant,
                                    const std::function<void(const Batch&)>& hear);

Jobs burn_jobs();

}  // namespace gpudyno
