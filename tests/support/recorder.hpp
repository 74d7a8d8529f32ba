#pragma once

#include <vector>

#include "measure/bench.hpp"

namespace gpudyno {

struct Recorder final : Observer {
  void running(const Case* /*current*/) override {}
  void record(const Measurement& measurement) override { measurements.push_back(measurement); }

  std::vector<Measurement> measurements;
};

}  // namespace gpudyno
