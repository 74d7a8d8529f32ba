// The local detector's first look at a row, which the transforms take in place of their search for
// spikes. It clears the rows that hold only noise, and settles those with one clear spike.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "core/portable.h"
#include "gpudyno/spectrum.hpp"

namespace gpudyno::spectrum {

/// The rows that share one estimate of the noise. It is made from 2^log2_pilot rows, the pilot:
/// those just before the window, so that no hit waits for later samples, or in window 0 its first.
/// Windows start short, as a receiver takes a while to settle.
struct NoiseWindows {
  unsigned log2_pilot;

  [[nodiscard]] GPUDYNO_INLINE u64 pilot_rows() const { return u64{1} << log2_pilot; }
  [[nodiscard]] GPUDYNO_INLINE u64 of(u64 row) const {
    const u64 pilots = row >> log2_pilot;
    if (pilots >= 64) return 3 + pilots / 256;
    if (pilots >= 16) return 2;
    return pilots >= 4 ? 1 : 0;
  }
  [[nodiscard]] GPUDYNO_INLINE u64 first_pilot_row(u64 window) const {
    return (window < 4 ? (u64{1} << 2 * window) - 1 : 256 * (window - 3) - 1) << log2_pilot;
  }
};

/// 2^cell_shift neighbouring bins are a cell, and share one level of noise. A row has up to 1024
/// cells, and at the longest lengths up to 4096.
GPUDYNO_INLINE constexpr unsigned cell_shift(std::size_t length) {
  unsigned shift = 0;
  while ((length - 1) >> shift >= (shift < 5 ? 1024U : 4096U)) ++shift;
  return shift;
}

/// The weight of a cell whose pilot held nothing.
inline constexpr float unknown_weight = 0x1p-40F;

struct Screen {
  const float* weights;  ///< One over the noise, for each cell of each window. Null for no screen.
  unsigned cells;
  unsigned shift;  ///< cell_shift of the length.
  NoiseWindows windows;
  u64 first_window;  ///< That of the first weights.
  u64 first_row;
  unsigned rates;       ///< Each row comes so many times.
  unsigned first_item;  ///< The number of the output's first row, in that longer sequence.

  float per_bin;         ///< One over the number of searched bins.
  float per_other_bin;   ///< The same, for all but one of them.
  float pilot_level;     ///< What weighted noise adds up to in a row with the pilot's gain.
  float from_geometric;  ///< Noise's mean over its geometric mean.
  float bar;             ///< A little under the threshold.
  float clear;           ///< So far over it that a lone bin needs no second look.

  [[nodiscard]] GPUDYNO_INLINE const float* weights_of(unsigned item) const {
    item += first_item;
    const u64 row = first_row + (rates == 1 ? item : item / rates);
    return weights + static_cast<unsigned>(windows.of(row) - first_window) * cells;
  }
};

/// A float's bits are nearly its logarithm. Without so many of the lowest, 1024 add up in a word.
inline constexpr unsigned log_shift = 10;

/// Of the weighted powers in some searched bins.
struct Peaks {
  float best;
  float second;  ///< Or more.
  unsigned bin;  ///< Of the best; 0 if nobody looked.
  float sum;
  float logs;  ///< The sum of their shifted bits.
};

GPUDYNO_INLINE Peaks join_peaks(const Peaks& a, const Peaks& b) {
  return {fmaxf(a.best, b.best), fmaxf(fminf(a.best, b.best), fmaxf(a.second, b.second)),
          b.best > a.best ? b.bin : a.bin, a.sum + b.sum, a.logs + b.logs};
}

/// Set in the bin of a screened row's Spike if the row needs a second look.
inline constexpr unsigned unsettled = 1U << 31;

/// What the screen holds a row's bins against: the least of three levels, since many signals raise
/// the mean, and a receiver's stopband can raise the geometric mean too.
GPUDYNO_INLINE float screen_level(const Peaks& row, const Screen& screen) {
  const float geometric = float_of_bits(static_cast<u32>(row.logs * screen.per_bin) << log_shift);
  const float mean = (row.sum - row.best) * screen.per_other_bin;
  return fminf(fminf(mean, geometric * screen.from_geometric), screen.pilot_level);
}

GPUDYNO_INLINE Spike screened(const Peaks& row, const Screen& screen) {
  if (!(row.sum <= FLT_MAX)) return {0, float_of_bits(0x7FC00000)};
  const float bar = screen.bar * screen_level(row, screen);
  if (!(row.best > bar)) return {};
  const float rest = row.sum - row.best;
  const float mean = rest * screen.per_other_bin;
  // Far under the pilot's level, or under the spike, the rest may be nothing but rounding.
  const bool measured = 16 * mean > screen.pilot_level && 1000 * rest > row.best;
  const bool settled =
      row.bin != 0 && row.second <= bar && measured && row.best > screen.clear * mean;
  return {settled ? row.bin : row.bin | unsettled, measured ? row.best / mean : 0};
}

}  // namespace gpudyno::spectrum
