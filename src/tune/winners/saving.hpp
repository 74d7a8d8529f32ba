// What a sweep means for the file of winners.
#pragma once

#include "tune/run/tuning_run.hpp"

namespace gpudyno::tune {

/// The winner that was saved for this kernel, source, device and size.
std::optional<Winner> saved_winner(const std::filesystem::path& file, const SweepPlan& plan);

/// Whether it was found with the problem file as it is now.
bool is_of_problem(const Winner& winner, const TuningProblem& problem);

/// Saves the sweep's winner, unless a faster one is saved that the sweep did not try. With no
/// winner, drops a saved one that has failed. Returns what the user should hear of these two cases.
std::string update_winners(const std::filesystem::path& file, const SweepPlan& plan,
                           const Swept& swept);

}  // namespace gpudyno::tune
