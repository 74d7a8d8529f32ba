#pragma once

#include "benchmarks/catalog.hpp"

namespace gpudyno {

/// One job on the CPU and the cards at once. It spans devices and ranks, so it has no function
/// that a worker could run alone: runner/hybrid.hpp drives it.
inline Group hybrid_group() {
  return {.name = "hybrid",
          .extras = {"hybrid.scale", "hybrid.multiply"},
          .applies = [](const Spec&) { return false; }};
}

}  // namespace gpudyno
