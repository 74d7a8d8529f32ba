// Trying configurations on the device: what the parent asks of a worker, and what it hears.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "tune/compile/build.hpp"
#include "tune/referee/trial.hpp"

namespace gpudyno::tune {

/// How a configuration fared, in T4's words.
enum class Ending : std::uint8_t { correct, constraints, compile, runtime, correctness, timeout };

constexpr auto names(Ending) {
  return std::array{"correct", "constraints", "compile", "runtime", "correctness", "timeout"};
}

struct Evaluation {
  Configuration configuration = 0;
  Ending ending = Ending::correct;
  std::string reason;
  std::optional<UlpError> error;
  std::vector<double> seconds;  ///< Samples, if correct.
  double compile_seconds = 0;
  std::optional<Resources> resources;
  std::string tensor_type;  ///< As in CompiledKernel.
  /// If it is wrong because it wrote other numbers than the oracle: on which data.
  std::optional<Trial> dissent;

  [[nodiscard]] bool correct() const { return ending == Ending::correct; }
  [[nodiscard]] double median() const { return estimate_median(seconds).median; }
};

struct Candidate {
  Configuration configuration = 0;
  Build build;
};

struct TrialOrder {
  ProblemFile problem;
  Spec device;
  /// Its reference, or else its own kernel, gives the answers.
  Candidate oracle;
  std::vector<Candidate> candidates;
  /// One of the referee's, for each candidate to face.
  std::optional<Trial> trial;
  /// A final checks the candidates on fresh data and races them. With neither there is only one.
  bool final = false;
  std::optional<double> best_seconds;  ///< So far: what a candidate has to come near.
  double deadline_seconds = 0;         ///< For one launch.
};

// The worker sends {"outcome": Evaluation} for each candidate, or in a trial {"response":
// Response}; and before each step says whose a fault would be: {"running": CONFIGURATION},
// {"running": "reference"} or {"running": null}. A fault after the last outcome only asks for a new
// worker.

}  // namespace gpudyno::tune
