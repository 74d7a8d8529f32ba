// How a Stack leaves the data once it has been judged.
#include "spectrum/drift/stack.hpp"

namespace gpudyno::spectrum {
namespace {

/// A skirt so many standard deviations high in one row is taken off; a higher one is blanked.
constexpr float highest_subtracted = 2;

}  // namespace

/// The last offset on that side that belongs to it: its skirt ends in the noise, or in the valley
/// before a neighbour.
int Stack::skirt_end(int direction, double deviation) const {
  const auto height = [&](int offset) { return profile_[reach_ + direction * offset] - floor_; };
  int end = half_;
  while (end + 1 < reach_ && (std::isnan(height(end + 1)) || height(end + 1) > 2.5 * deviation)) {
    if (end > half_ && height(end + 1) > 1.25 * height(end) + 3 * deviation) return end;
    if (std::isnan(height(end + 1)) && std::isnan(height(end + 2))) break;
    ++end;
  }
  return end + 1;
}

void Stack::take_out(bool signal) {
  const int rows = end_row_ - first_row_;
  if (rows < job_.powers.rows) profile_ = profile_of(first_row_, end_row_);
  // A strong signal's own skirts raise the deviation.
  const double deviation = signal ? std::min(deviation_, 1.0) : deviation_;
  const int left = skirt_end(-1, deviation / std::sqrt(rows));
  const int right = skirt_end(1, deviation / std::sqrt(rows));
  // What is left must not have a step that would pass for a signal.
  const auto ground = [&](int offset) {
    const double edge = profile_[reach_ + offset];
    return std::fmax(edge, floor_);
  };
  const double low = ground(-left);
  const double rise = (ground(right) - low) / (left + right);

  for (int offset = -left; offset <= right; ++offset) {
    const auto base = static_cast<float>(low + rise * (offset + left));
    const float height = profile_[reach_ + offset] - base;
    const bool blanked =
        std::abs(offset) <= half_ + 1 || rows < 4 || !(height < highest_subtracted * deviation);
    float weighed_height = 0;
    for (int row = first_row_; row < end_row_ && !blanked; ++row) {
      if (job_.weighed.holds(nearest(row) + offset))
        weighed_height += job_.weighed.row(row)[nearest(row) + offset] / static_cast<float>(rows);
    }
    for (int row = first_row_; row < end_row_; ++row) {
      const int column = nearest(row) + offset;
      if (!job_.powers.holds(column)) continue;
      float& weighed = job_.weighed.row(row)[column];
      weighed = blanked || weighed == 0 ? 0 : weighed - weighed_height;
      float& power = job_.powers.row(row)[column];
      if (!signal || std::isnan(value(row, column))) continue;
      power = blanked ? noise_[row].level + base / noise_[row].scale
                      : power - height / noise_[row].scale;
    }
  }
}

}  // namespace gpudyno::spectrum
