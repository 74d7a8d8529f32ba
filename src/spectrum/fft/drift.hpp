// De-chirping in whole numbers, for the CPU and for CUDA. Phases are fractions of a turn in fixed
// point, so overflow reduces them exactly, however long the recording is.
#pragma once

#include <cstdint>

#include "core/portable.h"
#include "spectrum/fft/screen.hpp"

namespace gpudyno::spectrum {

/// In units of 2^-128 turns.
using FineTurns = __uint128_t;

/// Evenly spaced rates. At rate r, sample n of the recording turns by (first + r * step) n^2.
struct Drift {
  FineTurns first;
  FineTurns step;
  std::int64_t first_sample;  ///< The n of the first sample that an engine is given.
  unsigned rates;
  bool restarts;  ///< Each row's first sample has that n.

  /// The rows are only the pilots of successive windows, and the samples start with the first.
  bool pilots;
  NoiseWindows windows;
  std::uint64_t first_window;

  [[nodiscard]] GPUDYNO_INLINE bool changes_nothing() const {
    return rates == 1 && first == 0 && !pilots;
  }
  /// Rows from the first sample to the start of that one.
  [[nodiscard]] GPUDYNO_INLINE unsigned place_of(unsigned row) const {
    if (!pilots) return row;
    return static_cast<unsigned>(
        windows.first_pilot_row(first_window + (row >> windows.log2_pilot)) -
        windows.first_pilot_row(first_window) + (row & (windows.pilot_rows() - 1)));
  }
};

/// Sample j of a transform turns by quadratic j^2 + linear j, in units of 2^-64 turns. The
/// constant term is left out, as power does not depend on it.
struct Chirp {
  std::uint64_t quadratic;
  std::uint64_t linear;
};

/// For the transform that starts `offset` samples after the first.
GPUDYNO_INLINE Chirp chirp_at(const Drift& drift, unsigned rate, std::uint64_t offset) {
  const FineTurns turns = drift.first + drift.step * rate;
  return {static_cast<std::uint64_t>(turns >> 64),
          static_cast<std::uint64_t>(
              turns * static_cast<FineTurns>(
                          2 * (drift.first_sample + static_cast<std::int64_t>(offset))) >>
              64)};
}

/// Sample middle + i * step turns by at + i * slope + i^2 * curve, in units of 2^-32 turns. That is
/// as exact as a float for i from -32 to 32.
struct NearbyTurns {
  std::uint32_t at;
  std::uint32_t slope;
  std::uint32_t curve;
};

GPUDYNO_INLINE NearbyTurns turns_near(Chirp chirp, std::uint32_t middle, std::uint32_t step) {
  const auto rounded = [](std::uint64_t turns) {
    return static_cast<std::uint32_t>((turns + 0x80000000) >> 32);
  };
  const std::uint64_t growth = chirp.quadratic * middle;
  return {rounded((growth + chirp.linear) * middle), rounded((2 * growth + chirp.linear) * step),
          rounded(chirp.quadratic * step * step)};
}

}  // namespace gpudyno::spectrum
