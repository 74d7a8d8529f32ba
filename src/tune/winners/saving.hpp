// What a tuning run means for the file of winners.
#pragma once

#include "tune/run/tuning_run.hpp"

namespace gpudyno::tune {

/// The winner that was saved for this kernel, source, device and size.
std::optional<Winner> saved_winner(const std::filesystem::path& file, const TuningPlan& plan);

/// Why it does not stand for the problem and its data as they are now, or nothing.
std::string change_since(const Winner& winner, const TuningPlan& plan);

/// Saves the tuning run's winner, unless a faster one is saved that the tuning run did not try.
/// With no winner, drops a saved one that has failed. Returns what the user should hear of these
/// two cases.
std::string update_winners(const std::filesystem::path& file, const TuningPlan& plan,
                           const TuningOutcome& tuned);

}  // namespace gpudyno::tune
