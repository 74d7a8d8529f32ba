// What a tuning run leaves behind.
#pragma once

#include "tune/run/tuning_run.hpp"

namespace gpudyno::tune {

/// A measurement for each configuration that was tried, and one Tuning. Not yet judged.
/// `result` holds the host and the device.
void add_tuning_run(Result& result, const TuningPlan& plan, const TuningOutcome& tuned);

/// The autotuning community's format for results.
std::string render_t4(const TuningPlan& plan, const TuningOutcome& tuned);

/// A warning for each size of `also` that had candidates but no answer to hold them against.
std::vector<std::string> unchecked_sizes(const TuningProblem& problem, const TuningOutcome& tuned);

/// The words as a POSIX shell must be given them.
std::string shell_words(std::vector<std::string> words);

}  // namespace gpudyno::tune
