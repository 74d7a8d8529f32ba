// Runs a candidate under NVIDIA's compute-sanitizer, where that is installed.
#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <memory>

#include "tune/trial/trial.hpp"

namespace gpudyno::tune {

class Sanitizer {
 public:
  /// Its logs go into `folder` for as long as they are needed.
  Sanitizer(const Spec& device, std::filesystem::path folder, Language language);
  ~Sanitizer();
  Sanitizer(const Sanitizer&) = delete;
  Sanitizer& operator=(const Sanitizer&) = delete;

  [[nodiscard]] bool is_usable() const { return obstacle_.empty(); }
  /// A worker takes a second to start under it, which can pass while the search goes on.
  /// `tool` is memcheck or racecheck.
  void get_ready(TrialKind tool, const ProblemFile& problem);
  /// The order has a trial and one candidate.
  std::future<Response> inspect(TrialOrder order);

 private:
  struct CheckedWorker;

  Spec device_;
  std::filesystem::path folder_;
  std::filesystem::path program_;
  std::string obstacle_;
  std::map<TrialKind, std::future<std::unique_ptr<CheckedWorker>>> ready_;
  int started_ = 0;
};

/// The first error in a log of memcheck or racecheck, or nothing. Warnings do not count.
std::string first_sanitizer_error(const std::string& log);

}  // namespace gpudyno::tune
