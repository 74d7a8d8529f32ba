// The second look of the drift search. It lines the rows up along a track, and holds what lies on
// the track against what lies beside it, so that no edge or hump of the passband passes for a
// signal.
#pragma once

#include <vector>

#include "spectrum/drift/track.hpp"

namespace gpudyno::spectrum {

/// NaN if fewer than `least` are not NaN.
float median_of_known(std::vector<float> values, std::size_t least = 1);

/// Columns on each side of a track of that width that a Stack looks at.
int stack_reach(double width);

class Stack {
 public:
  /// `middles` are the track's in each row. The job must outlive it.
  Stack(const WeighJob& job, const TreeShape& shape, std::vector<double> middles, double width);

  /// In standard deviations of the sum along the whole track.
  [[nodiscard]] double snr() const { return snr_; }
  /// The same without its few strongest rows.
  [[nodiscard]] double lasting_snr() const;
  /// The same with each row held against its own nearest columns, on the side where that gives
  /// less. It is rough, but stays small where the noise changes steeply along the track.
  [[nodiscard]] double wary_snr() const;
  /// Whether the noise beside it would as seldom give its SNR as the usual noise gives that one. A
  /// broad emission that flickers has longer tails.
  [[nodiscard]] bool as_rare_as(double snr) const;
  /// In columns, at half its height.
  [[nodiscard]] double width() const { return half_height_width_; }
  /// The rows in which it shows.
  [[nodiscard]] int first_row() const { return first_row_; }
  [[nodiscard]] int end_row() const { return end_row_; }
  /// The straight line through its middles in those rows.
  [[nodiscard]] Track line() const;

  /// For a signal that is wider than its track: the middles, moved onto its centre of power.
  [[nodiscard]] std::vector<double> centred_middles() const;

  /// Takes it out of the weighed powers, and leaves what lies beside it. A signal is taken out of
  /// the powers too; the passband and bursts stay there, for later tracks to be held against.
  void take_out(bool signal);

  /// Whether the noise here is far over that of the cell, so that the weighed plane misleads.
  [[nodiscard]] bool at_edge() const { return at_edge_; }

 private:
  [[nodiscard]] float value(int row, int column) const;
  [[nodiscard]] int nearest(int row) const { return static_cast<int>(std::lround(middles_[row])); }
  /// The mean of those rows at each offset from the track. NaN where there is none.
  [[nodiscard]] std::vector<float> profile_of(int first, int end) const;
  [[nodiscard]] float median_between(int first, int end) const;
  [[nodiscard]] double normal_level(double level, double terms) const;
  [[nodiscard]] double terms_at(double deviation) const;
  [[nodiscard]] double deviation_between(int first, int end) const;
  [[nodiscard]] std::size_t bursts_by_chance(double height) const;
  [[nodiscard]] double measure_deviation() const;
  [[nodiscard]] double roughness(double expected) const;
  [[nodiscard]] double ripple_beside(double expected, int length) const;
  void mend_noise_at_edge();
  void find_level(double deviation);
  void add_up_rows();
  void find_rows();
  [[nodiscard]] int skirt_end(int direction, double deviation) const;

  const WeighJob& job_;
  double terms_;
  double mean_ = HUGE_VAL;  // Of the powers, in the unit of value().
  std::vector<double> middles_;
  double width_;
  int half_;
  int reach_;
  std::vector<CellNoise> noise_;  // Of each row, at the track.
  std::vector<float> profile_;
  std::vector<TrackSum> rows_;
  double deviation_ = 1;
  double level_ = 0;
  double floor_ = 0;  // The level far from the track.
  double half_height_width_ = 1;
  double snr_ = 0;
  bool at_edge_ = false;
  int first_row_ = 0;
  int end_row_ = 0;
};

}  // namespace gpudyno::spectrum
