// Small waterfalls around some lines, for the page.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "spectrum/drift/scan.hpp"
#include "spectrum/drift/signal.hpp"

namespace gpudyno::spectrum {

/// Of one scan. Values are in standard deviations of their own noise, and NaN where there are none.
struct TrackPicture {
  /// Columns on each side of the line in `along`.
  static constexpr int reach = 60;

  DriftSignal line;   ///< With times from the first scan's start.
  bool found = true;  ///< False if it is only where the line would be.
  double low_hz = 0;
  double high_hz = 0;

  int columns = 0;           ///< From the lowest frequency up.
  std::vector<float> cells;  ///< Line after line, from the scan's start to its end.
  std::vector<float> along;  ///< The mean along the line and its parallels, from the lowest up.
  double along_hz = 0;       ///< From one of those to the next.
};

/// Fills in the pictures of that scan, whose lines and frequencies are set.
void draw_tracks(Scan& scan, std::span<TrackPicture* const> pictures,
                 const std::function<void(double)>& tick);

}  // namespace gpudyno::spectrum
