// Rows of powers as SIGPROC and Breakthrough Listen store them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "spectrum/formats/bytes.hpp"
#include "spectrum/formats/recording_info.hpp"

namespace gpudyno::spectrum {

inline constexpr std::uint64_t max_fine_channels = 2'000'000'000;

struct FilterbankHeader {
  Observation observation;
  double first_mhz = 0;  ///< The middle of channel 0.
  double step_mhz = 0;
  double row_seconds = 0;
  std::uint64_t channels = 0;
  std::uint64_t ifs = 1;                      ///< Polarisation products in each row.
  std::optional<std::uint64_t> coarse_width;  ///< Fine channels in a coarse one.
};

/// Some successive channels of some successive rows.
struct Rectangle {
  std::uint64_t first_row = 0;
  std::size_t rows = 0;
  std::uint64_t first_column = 0;
  std::size_t columns = 0;
};

/// Serves several threads at once. Throws an input Error for whatever is wrong with the file.
class Filterbank {
 public:
  Filterbank() = default;
  Filterbank(const Filterbank&) = delete;
  Filterbank& operator=(const Filterbank&) = delete;
  virtual ~Filterbank() = default;

  /// One IF as it is stored, with rows `pitch` floats apart.
  virtual void read(const Rectangle& part, std::uint64_t product, float* into,
                    std::size_t pitch) = 0;
  /// The total power: the first IF, plus the second if that is another polarisation's.
  void read_power(const Rectangle& part, float* into, std::size_t pitch);
  /// All rows of that coarse channel, or with none of the whole band.
  [[nodiscard]] Rectangle coarse_channel(std::optional<std::uint64_t> number) const;
  [[nodiscard]] FilterbankHeader header_of(const Rectangle& part) const;
  /// How many powers were summed into each value, by how much neighbours differ. 0 if the values
  /// are not such sums.
  std::size_t measure_terms(const Rectangle& part);
  [[noreturn]] void refuse(const std::string& predicate) const;
  /// Of the fields that both formats share.
  void check_header() const;

  std::string name;
  std::string kind;  ///< "SIGPROC filterbank, 32 bits"
  FilterbankHeader header;
  std::uint64_t rows = 0;
  std::uint64_t stored_bits = 32;
  bool two_powers = false;
  std::string coarse_origin;  ///< What told the coarse width: "by its nfpc".
};

bool starts_as_sigproc(std::string_view head);
bool starts_as_hdf5(std::string_view head);

/// Null unless `name` is a plain file that starts as a filterbank. `coarse_width` is the user's.
std::unique_ptr<Filterbank> open_filterbank(const std::string& name,
                                            std::optional<std::uint64_t> coarse_width,
                                            const Warn& warn);

std::unique_ptr<Filterbank> open_sigproc(const std::string& name, std::unique_ptr<Bytes> bytes,
                                         const Warn& warn);
std::unique_ptr<Filterbank> open_hdf5(const std::string& name, std::unique_ptr<Bytes> bytes);

/// For rows of 32-bit floats.
std::string sigproc_header(const FilterbankHeader& header);

}  // namespace gpudyno::spectrum
