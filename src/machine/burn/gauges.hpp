#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {

/// A bar and a line for each burning device, redrawn in place on standard error, and only on a
/// terminal.
class BurnGauges {
 public:
  explicit BurnGauges(double total_seconds);
  ~BurnGauges();
  BurnGauges(const BurnGauges&) = delete;
  BurnGauges& operator=(const BurnGauges&) = delete;

  /// Shows the last point of each Timeline.
  void show(double seconds, const std::vector<Timeline>& latest);
  void clear();

 private:
  double total_seconds_;
  bool terminal_;
  std::size_t lines_ = 0;
};

}  // namespace gpudyno
