#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string_view>

#include "view/terminal_text.hpp"

namespace gpudyno {

using ShowProgress = std::function<void(double share, const std::string& label)>;

/// One line on standard error that is redrawn in place, and only on a terminal.
class Progress {
 public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `share` runs from 0 to 1; without one there is no bar. Cheap to call often: it draws ten
  /// times per second at most.
  void show(std::optional<double> share, std::string_view label);
  void clear();

 private:
  bool terminal_;
  bool drawn_ = false;
  Style style_;
  std::chrono::steady_clock::time_point last_drawn_;
};

}  // namespace gpudyno
