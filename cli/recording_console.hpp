#pragma once

#include <optional>
#include <string>
#include <vector>

#include "view/progress.hpp"

namespace gpudyno {

/// The terminal of a command that reads recordings: its progress, its warnings and its summary.
class RecordingConsole {
 public:
  /// Also readies the process for Ctrl-C and a full disk. Empty names are not written.
  explicit RecordingConsole(const std::vector<std::string>& outputs);

  void warn(const std::string& message);
  void show(std::optional<double> share, std::string_view label);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// Of where the summary goes: standard output, unless an output has taken that.
  [[nodiscard]] Style style() const { return Style::of(standard_output_taken_ ? stderr : stdout); }
  void print(const std::string& summary);

 private:
  bool standard_output_taken_;
  bool terminal_free_;
  Progress progress_;
  std::vector<std::string> warnings_;
};

}  // namespace gpudyno
