#pragma once

#include <cstdint>
#include <vector>

#include "gpudyno/spectrum.hpp"
#include "spectrum/formats/recording_info.hpp"

namespace gpudyno::spectrum {

/// The samples that are NaN or infinite: how many, and where the first few are.
class NonFinite {
 public:
  NonFinite() = default;
  /// Looks through samples that start at number `first`.
  NonFinite(Format format, std::uint64_t first, const Input& input);

  [[nodiscard]] bool any() const { return count_ > 0; }
  /// `later` lies after all that was added before.
  void add(const NonFinite& later);
  void report(std::optional<double> rate, const Warn& warn) const;

 private:
  void note(std::uint64_t sample);

  std::uint64_t count_ = 0;
  std::vector<std::uint64_t> first_few_;
};

}  // namespace gpudyno::spectrum
