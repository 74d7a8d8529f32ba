#pragma once

#include <cstdint>

#include "gpudyno/spectrum.hpp"
#include "spectrum/formats/recording_info.hpp"

namespace gpudyno::spectrum {

/// Counts the values at the ends of their type's range, which for floats is from -1 to 1.
class Clipping {
 public:
  Clipping() = default;
  /// `input` is of `format`, and was stored as `encoding`.
  Clipping(const Encoding& encoding, Format format, const Input& input);

  void add(const Clipping& more);
  /// Warns if more values lie at both ends than just inside them.
  void report(const Warn& warn) const;

 private:
  template <typename T>
  void count(const T* values, double lowest, double highest);

  std::uint64_t values_ = 0;
  std::uint64_t at_lowest_ = 0;
  std::uint64_t at_highest_ = 0;
  std::uint64_t just_inside_ = 0;
  std::uint64_t outside_ = 0;
};

}  // namespace gpudyno::spectrum
