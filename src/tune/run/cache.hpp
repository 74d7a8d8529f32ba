// What `tune` keeps on disk between commands: builds, measured limits and unfinished tuning runs.
#pragma once

#include <filesystem>
#include <fstream>
#include <vector>

#include "tune/trial/trial.hpp"

namespace gpudyno::tune {

/// Makes the folder for whatever is kept under `key`, and clears away those unused for a month.
std::filesystem::path cache_folder(const std::string& key);

/// The outcomes of a tuning run so far, written as they come, so that a killed command loses none.
class Journal {
 public:
  /// Reads what an earlier command left in the file. A torn line is passed over.
  explicit Journal(std::filesystem::path file);

  [[nodiscard]] const std::vector<Evaluation>& earlier() const { return earlier_; }
  /// That the earlier commands spent.
  [[nodiscard]] double earlier_seconds() const { return earlier_seconds_; }

  /// `seconds` have been spent on the tuning run in all.
  void add(const Evaluation& outcome, double seconds);
  void discard();

 private:
  std::filesystem::path file_;
  std::vector<Evaluation> earlier_;
  double earlier_seconds_ = 0;
  std::ofstream stream_;
};

}  // namespace gpudyno::tune
