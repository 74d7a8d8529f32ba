// Which trials a problem allows.
#pragma once

#include <vector>

#include "tune/referee/trial.hpp"

namespace gpudyno::tune {

/// Sizes that `where` admits for each of these configurations: just over each size, odd, and tiny.
/// The last is small in every direction, if there is such a size.
std::vector<Trial> size_trials(const TuningProblem& problem,
                               const std::vector<Configuration>& configurations);

/// Patterns that change some input, and then changes between launches.
std::vector<Trial> data_trials(const TuningProblem& problem);

/// Whether any input differs from one seed to the next.
bool has_random_input(const TuningProblem& problem);

/// Whether a wrong answer counts even if the baseline has it too: with a reference, on data that
/// any right kernel must take.
bool always_counts(const TuningProblem& problem, const Trial& trial);

}  // namespace gpudyno::tune
