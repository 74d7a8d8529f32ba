// The cards before each block of a GUPPI RAW file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "spectrum/formats/bytes.hpp"
#include "spectrum/formats/observation.hpp"

namespace gpudyno::spectrum {

/// What all blocks of a recording must agree in.
struct GuppiLayout {
  std::uint64_t block_bytes = 0;
  std::uint64_t channels = 1;  ///< Of one antenna.
  std::uint64_t antennas = 1;
  std::uint64_t polarisations = 1;
  std::uint64_t bits = 8;
  std::uint64_t overlap = 0;
  bool time_first = false;
  double center_hz = 0;
  double channel_hz = 0;  ///< Negative for a lower sideband.

  bool operator==(const GuppiLayout&) const = default;
  /// Of one channel of one antenna at one time.
  [[nodiscard]] std::uint64_t frame_bits() const { return 2 * polarisations * bits; }
  [[nodiscard]] std::uint64_t times() const {
    return 8 * block_bytes / (frame_bits() * channels * antennas);
  }
};

bool starts_with_cards(std::string_view head);

/// Its calls throw an input Error that names the file, the place and the card.
class GuppiHeader {
 public:
  GuppiHeader(Bytes& bytes, const std::string& name, std::uint64_t offset);

  /// False if the file ends first.
  [[nodiscard]] bool whole() const { return size_ > 0; }
  [[nodiscard]] bool direct_io() const { return number("DIRECTIO").value_or(0) != 0; }
  /// With its padding.
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] GuppiLayout layout() const;
  /// Its start is the scan's, which a later file's first block follows.
  [[nodiscard]] Observation observation() const;

  [[nodiscard]] std::string text(const std::string& key) const;
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  [[nodiscard]] std::optional<std::uint64_t> count(const std::string& key) const;
  [[noreturn]] void refuse(const std::string& predicate) const;

 private:
  [[nodiscard]] std::uint64_t count_within(const std::string& key, std::uint64_t most,
                                           std::optional<std::uint64_t> usual = {}) const;
  [[nodiscard]] double channel_hz(std::uint64_t channels) const;

  std::string subject_;
  std::map<std::string, std::string> cards_;
  std::uint64_t size_ = 0;
};

}  // namespace gpudyno::spectrum
