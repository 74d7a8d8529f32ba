#include "spectrum/formats/filterbank.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <vector>

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::uint64_t most_ifs = 16;

/// The coarse channels of Breakthrough Listen's recorders, and of VEGAS.
std::optional<std::uint64_t> known_coarse_width(const FilterbankHeader& header) {
  for (const double coarse_mhz : {2.9296875, 3.125, 3.5}) {
    const double width = coarse_mhz / std::abs(header.step_mhz);
    if (width < 7 || width > static_cast<double>(header.channels) + 0.5) continue;
    const auto whole = static_cast<std::uint64_t>(std::llround(width));
    if (std::abs(width - static_cast<double>(whole)) < 1e-3 && header.channels % whole == 0)
      return whole;
  }
  return std::nullopt;
}

void settle_coarse_width(Filterbank& file, std::optional<std::uint64_t> given) {
  FilterbankHeader& header = file.header;
  if (given && (*given < 2 || header.channels % *given != 0)) {
    file.refuse(formatted("has {} channels, which --coarse-width {} does not divide",
                          header.channels, *given));
  }
  if (given) {
    header.coarse_width = given;
    file.coarse_origin = "by --coarse-width";
  } else if (header.coarse_width >= 2 && header.channels % *header.coarse_width == 0) {
    // A file that was cut out of a wider one may keep an nfpc that no longer holds.
    file.coarse_origin = "by its nfpc";
  } else {
    header.coarse_width = known_coarse_width(header);
    if (header.coarse_width) file.coarse_origin = "by its resolution, which is a known recorder's";
  }
}

/// Four products are XX, YY and their cross terms, or else Stokes I, Q, U and V. Q is the smaller
/// by far, and changes sign.
bool second_is_power(Filterbank& file) {
  if (file.header.ifs < 2) return false;
  const std::size_t count = std::min<std::uint64_t>(file.header.channels, 65536);
  const Rectangle sample{file.rows / 2, 1, (file.header.channels - count) / 2, count};
  std::vector<float> second(count);
  file.read(sample, 1, second.data(), count);
  return std::ranges::none_of(second, [](float value) { return value < 0; });
}

}  // namespace

void Filterbank::refuse(const std::string& predicate) const {
  throw Error(Error::Kind::input, formatted("'{}' {}", name, predicate));
}

void Filterbank::check_header() const {
  if (header.channels == 0 || header.channels > max_fine_channels)
    refuse(formatted("must have an nchans from 1 to {}", max_fine_channels));
  if (header.ifs == 0 || header.ifs > most_ifs)
    refuse(formatted("must have an nifs from 1 to {}", most_ifs));
  const auto require = [&](const char* key, double value, double least, double most) {
    if (!(std::abs(value) >= least && std::abs(value) <= most))
      refuse(formatted("cannot have {} = {}", key, value));
  };
  require("fch1", header.first_mhz, 0, 1e12);
  require("foff", header.step_mhz, 1e-15, 1e9);
  require("tsamp", header.row_seconds, header.row_seconds > 0 ? 1e-15 : HUGE_VAL, 1e9);
  require("tstart", header.observation.start_mjd.value_or(0), 0, 1e12);
}

void Filterbank::read_power(const Rectangle& part, float* into, std::size_t pitch) {
  read(part, 0, into, pitch);
  if (!two_powers) return;
  std::vector<float> second(part.columns);
  for (std::size_t row = 0; row < part.rows; ++row, into += pitch) {
    read({part.first_row + row, 1, part.first_column, part.columns}, 1, second.data(), 0);
    std::transform(second.begin(), second.end(), into, into, std::plus());
  }
}

Rectangle Filterbank::coarse_channel(std::optional<std::uint64_t> number) const {
  if (!number) return {0, rows, 0, header.channels};
  const std::uint64_t width = header.coarse_width.value_or(header.channels);
  if (*number >= header.channels / width)
    refuse(formatted("has no coarse channel {}: it has {}, counted from 0", *number,
                     header.channels / width));
  return {0, rows, *number * width, width};
}

FilterbankHeader Filterbank::header_of(const Rectangle& part) const {
  FilterbankHeader made = header;
  made.channels = part.columns;
  made.first_mhz += static_cast<double>(part.first_column) * header.step_mhz;
  if (made.observation.start_mjd)
    *made.observation.start_mjd +=
        static_cast<double>(part.first_row) * header.row_seconds / seconds_per_day;
  return made;
}

std::size_t Filterbank::measure_terms(const Rectangle& part) {
  const std::size_t columns = std::min<std::size_t>(part.columns, 16384);
  const std::size_t count = std::min<std::size_t>(part.rows, 262144 / columns);
  std::vector<float> row(columns);
  std::vector<float> contrasts;
  for (std::size_t i = 0; i < count; ++i) {
    read_power({part.first_row + i * part.rows / count, 1,
                part.first_column + (part.columns - columns) * i / count, columns},
               row.data(), columns);
    for (std::size_t k = 0; k + 2 < columns; ++k) {
      if (row[k] < 0) return 0;
      const float contrast = std::abs(row[k] - row[k + 2]) / (row[k] + row[k + 2]);
      if (contrast <= 1) contrasts.push_back(contrast);
    }
  }
  if (contrasts.empty() || stored_bits < 8) return 0;
  const auto middle = contrasts.begin() + std::ssize(contrasts) / 2;
  std::ranges::nth_element(contrasts, middle);
  // The inverse of NoiseLaw::median_contrast.
  const double terms = (std::pow(0.6745 / *middle, 2) + 0.2) / 2;
  return terms < 1e9 ? std::max<std::size_t>(std::llround(terms), 1) : 0;
}

bool starts_as_sigproc(std::string_view head) {
  return head.starts_with(std::string_view("\x0c\0\0\0HEADER_START", 16));
}

bool starts_as_hdf5(std::string_view head) { return head.starts_with("\x89HDF\r\n\x1a\n"); }

std::unique_ptr<Filterbank> open_filterbank(const std::string& name,
                                            std::optional<std::uint64_t> coarse_width,
                                            const Warn& warn) {
  std::error_code ignored;
  if (name == "-" || !std::filesystem::is_regular_file(name, ignored)) return nullptr;
  std::unique_ptr<Bytes> bytes = open_bytes(name);
  const std::string head = bytes->seekable() ? bytes->peek(0, 16) : "";
  if (!starts_as_sigproc(head) && !starts_as_hdf5(head)) return nullptr;
  std::unique_ptr<Filterbank> file = starts_as_hdf5(head)
                                         ? open_hdf5(name, std::move(bytes))
                                         : open_sigproc(name, std::move(bytes), warn);
  settle_coarse_width(*file, coarse_width);
  file->two_powers = second_is_power(*file);
  return file;
}

}  // namespace gpudyno::spectrum
