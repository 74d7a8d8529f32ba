#pragma once

#include <map>
#include <span>
#include <string>

#include "machine/benchmarks/integrity/ballot.hpp"

namespace gpudyno {

/// SMs that did the same work need no reference: the majority is the answer.
class VoteTally {
 public:
  /// Of one launch. Returns who disagrees, as "SM 71 disagrees ...", or nothing.
  std::string count(std::span<const Ballot> ballots);
  /// Who has lagged in every launch so far, as "SM 71 takes ...", or nothing.
  [[nodiscard]] std::string laggards() const;
  [[nodiscard]] std::size_t voters() const { return pace_.size(); }

 private:
  struct SmPace {
    u32 fewest_cycles = 0xffffffff;
    u32 ballots = 0;
  };

  std::map<u32, SmPace> pace_;  ///< By SM.
};

}  // namespace gpudyno
