// Measures what the search would find in the user's own data, by planting tones in its powers.
#pragma once

#include <array>
#include <functional>

#include "spectrum/drift/search.hpp"

namespace gpudyno::spectrum {

inline constexpr std::size_t max_injections = 100'000;

struct Completeness {
  /// Times the threshold: the SNR that a tone would have if it stood still in the middle of a bin.
  static constexpr std::array strengths{1.0, 2.0, 4.0, 8.0};
  /// The drifts that are searched, up or down, are cut into so many equal ranges.
  static constexpr std::size_t ranges = 4;

  struct Score {
    std::size_t planted = 0;
    std::size_t recovered = 0;
  };
  std::array<std::array<Score, strengths.size()>, ranges> scores{};

  [[nodiscard]] Score total() const;
};

struct Injection {
  std::size_t first = 0;  ///< The number of the first tone, which seeds it and gives it its class.
  std::size_t count = 0;
  double min_drift = 0;
  double max_drift = 0;
  double snr = 0;
  std::function<void(double)> tick;
};

/// Adds to the scores. Returns false if it was interrupted.
bool inject_tones(DriftSearch& search, Scan& scan, const Injection& injection,
                  Completeness& completeness);

}  // namespace gpudyno::spectrum
