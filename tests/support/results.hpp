// Small Results made by hand.
#pragma once

#include "result/result.hpp"

namespace gpudyno {

/// One second of work on "cuda:0" of "node".
inline Measurement one_second_of(Subject subject, std::uint64_t bytes, std::uint64_t flops = 0) {
  return {.host = "node",
          .device = "cuda:0",
          .subject = std::move(subject),
          .seconds = Estimate{1, 0.999, 1.001, 6},
          .bytes = bytes,
          .flops = flops,
          .metric = bytes == 0 ? Metric::flops : Metric::bandwidth};
}

inline Result result_with(std::vector<Measurement> measurements) {
  return {.command = "run",
          .hosts = {{.name = "node"}},
          .devices = {{"node", {.id = "cuda:0", .name = "GPU"}}},
          .measurements = std::move(measurements)};
}

}  // namespace gpudyno
