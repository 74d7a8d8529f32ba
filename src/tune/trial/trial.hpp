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

/// The room beyond the default tolerance that a configuration's arithmetic has been shown to need.
struct CoarseRounding {
  double share = 0;  ///< Of the answers' size.
  double terms = 0;  ///< Of its sums in 16 bits. Zero if tf32 is the cause.
};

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
  std::optional<CoarseRounding> rounding;
  bool misfit = false;  ///< A callable's results had the wrong number, shape or type.
  std::vector<double> reference_seconds;  ///< Samples from the same rounds, if it was timed.

  [[nodiscard]] bool correct() const { return ending == Ending::correct; }
  [[nodiscard]] double median() const { return estimate_median(seconds).median; }
};

struct Candidate {
  Configuration configuration = 0;
  Build build;
  // From its last Evaluation.
  std::optional<CoarseRounding> rounding;
  double seconds = 0;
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
  std::optional<Build> host_reference;
  std::vector<std::string> unwidened;  ///< The outputs that the reference kernel takes as they are.
  double deadline_seconds = 0;         ///< For one launch.
};

// The worker sends {"outcome": Evaluation} for each candidate, or in a trial {"response":
// Response}; and before each step says whose a fault would be: {"running": CONFIGURATION},
// {"running": "reference"} or {"running": null}. A fault after the last outcome only asks for a new
// worker.

}  // namespace gpudyno::tune
