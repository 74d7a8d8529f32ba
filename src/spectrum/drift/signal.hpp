#pragma once

#include <cstddef>
#include <vector>

namespace gpudyno::spectrum {

/// A straight line in frequency and time.
struct DriftSignal {
  double frequency_hz = 0;  ///< At `time_s`, when it first shows.
  double time_s = 0;
  double drift_hz_s = 0;
  double snr = 0;  ///< Standard deviations of the noise summed along the whole line.
  double duration_s = 0;
  double width_hz = 0;
  std::size_t scan = 0;

  [[nodiscard]] double at(double seconds) const {
    return frequency_hz + drift_hz_s * (seconds - time_s);
  }
  [[nodiscard]] double end_s() const { return time_s + duration_s; }
  [[nodiscard]] double middle_s() const { return time_s + duration_s / 2; }
  /// The same line, with its times counted from so much later.
  [[nodiscard]] DriftSignal since(double seconds) const {
    DriftSignal moved = *this;
    moved.time_s -= seconds;
    return moved;
  }
};

/// Whether two lines stay within a few bins of each other while both show.
bool coincide(const DriftSignal& a, const DriftSignal& b, double bin_hz);

/// One line for each signal, the strongest first. A signal may have been found twice, or in pieces
/// that follow one another: in several sheets, or along a bend.
std::vector<DriftSignal> join_pieces(std::vector<DriftSignal> pieces, double bin_hz,
                                     double row_seconds);

}  // namespace gpudyno::spectrum
