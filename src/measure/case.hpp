// What a benchmark declares. The protocol in bench.hpp does the measuring.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "measure/check.hpp"
#include "result/result.hpp"

namespace gpudyno {

enum class Clock : std::uint8_t {
  device,  ///< Events on the queue: for work that never blocks the host.
  host,    ///< Until the queue has finished: for all else.
};

enum class Headline : std::uint8_t { no, yes, if_fastest };

/// Does the case's work `rounds` times: in that many launches, or in a loop inside one.
using Body = std::function<void(std::uint64_t rounds)>;

struct Case {
  Subject subject;
  Metric metric = Metric::bandwidth;
  std::uint64_t bytes = 0;  ///< Read and written in one round.
  std::uint64_t flops = 0;  ///< In one round.
  std::optional<std::uint64_t> moved_bytes;
  std::optional<Resources> resources;
  std::optional<double> rated_limit;
  /// Its rate is the measured limit of the variants that have no rated one.
  bool yardstick = false;
  Headline headline = Headline::no;
  /// Also measure its joules, where the sensors allow. That takes some tenths of a second.
  bool energy = false;
  /// Its rate follows a GPU's clock, which dips for up to 0.1 s at a time. A tight interval
  /// may lie within one dip, so it does not end the sampling.
  bool follows_clock = false;
  std::string library;  ///< The vendor's code that does the work, if any.

  /// Before the run that is checked: spoils the outputs.
  std::function<void()> poison;
  /// Optional. Before every run, untimed: restores what the body changes, or evicts the cache.
  std::function<void()> prepare;
  Body body;
  /// After the checked run, which had `rounds` rounds.
  std::function<Check(std::uint64_t rounds)> check;

  Clock clock = Clock::device;
  /// Drivers queue only so many launches behind the gate. A loop inside a kernel may allow more.
  std::uint64_t max_rounds = 128;
  /// For any one step: a run, or the check. Past it the case counts as hung.
  double deadline_seconds = 30;
};

/// The body that calls `once` for each round.
inline Body each_round(std::function<void()> once) {
  return [once = std::move(once)](std::uint64_t rounds) {
    for (std::uint64_t round = 0; round < rounds; ++round) once();
  };
}

}  // namespace gpudyno
