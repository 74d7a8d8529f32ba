#pragma once

#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "machine/verdict/criteria.hpp"

namespace gpudyno {

/// --expect and --accept, for each command that judges.
struct CriteriaOptions {
  std::vector<std::string> expected;
  std::vector<std::string> accepted;

  void declare(const Command& command) {
    command.option("--expect", "COUNTS", expected,
                   "Fail with fewer GPUs a host, or fewer hosts: cards=8,hosts=64");
    command.option("--accept", "CODE", accepted, "Let the findings with this code pass");
  }

  /// Throws an input Error, so call it before the work.
  [[nodiscard]] Criteria parse() const { return parse_criteria(expected, accepted); }
};

}  // namespace gpudyno
