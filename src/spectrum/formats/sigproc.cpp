// SIGPROC's filterbank format, both ways.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <vector>

#include "core/format.hpp"
#include "core/units.hpp"
#include "spectrum/formats/container.hpp"
#include "spectrum/formats/filterbank.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t longest_sigproc_header = 64 * KiB;
constexpr std::size_t longest_sigproc_string = 4096;

/// Values carry no type. Each letter is that of Python's struct module.
const std::map<std::string, char> sigproc_types{
    {"machine_id", 'i'},  {"telescope_id", 'i'}, {"data_type", 'i'}, {"nchans", 'i'},
    {"nbits", 'i'},       {"nifs", 'i'},         {"nbeams", 'i'},    {"ibeam", 'i'},
    {"nsamples", 'i'},    {"barycentric", 'i'},  {"nbins", 'i'},     {"pulsarcentric", 'i'},
    {"npuls", 'q'},       {"signed", 'b'},       {"fch1", 'd'},      {"foff", 'd'},
    {"tstart", 'd'},      {"tsamp", 'd'},        {"src_raj", 'd'},   {"src_dej", 'd'},
    {"az_start", 'd'},    {"za_start", 'd'},     {"refdm", 'd'},     {"period", 'd'},
    {"source_name", 's'}, {"rawdatafile", 's'}};

/// From ddmmss.s to degrees, or from hhmmss.s to hours.
double from_packed_angle(double packed) {
  const double size = std::abs(packed) < 1e7 ? std::abs(packed) : 0;
  return std::copysign(std::floor(size / 1e4) + std::floor(std::fmod(size, 1e4) / 100) / 60 +
                           std::fmod(size, 100) / 3600,
                       packed);
}

double to_packed_angle(double angle) {
  const double seconds = std::round(std::abs(angle) * 3.6e9) / 1e6;
  return std::copysign(1e4 * std::floor(seconds / 3600) +
                           100 * std::floor(std::fmod(seconds, 3600) / 60) + std::fmod(seconds, 60),
                       angle);
}

class SigprocFile final : public Filterbank {
 public:
  SigprocFile(const std::string& file_name, std::unique_ptr<Bytes> bytes, const Warn& warn)
      : bytes_(std::move(bytes)) {
    name = file_name;
    read_keys();
    fill_in_header();
    count_rows(warn);
  }

  void read(const Rectangle& part, std::uint64_t product, float* into, std::size_t pitch) override {
    const bool unbroken =
        header.ifs == 1 && part.columns == header.channels && pitch == part.columns;
    for (std::size_t row = 0; row < (unbroken ? 1 : part.rows); ++row) {
      read_values(
          ((part.first_row + row) * header.ifs + product) * header.channels + part.first_column,
          unbroken ? part.rows * part.columns : part.columns, into + row * pitch);
    }
  }

 private:
  void read_keys() {
    const std::string head = bytes_->peek(0, longest_sigproc_header);
    const auto take = [&](std::size_t count) {
      if (count > head.size() - start_) {
        refuse(head.size() < longest_sigproc_header ? "ends inside its header"
                                                    : "has no HEADER_END in its first 64 KiB");
      }
      return std::string_view(head).substr(std::exchange(start_, start_ + count), count);
    };
    std::string key = "its start";
    const auto take_string = [&] {
      const std::uint64_t length = unsigned_from(take(4));
      if (length > longest_sigproc_string) {
        refuse(formatted("has a string of {} bytes in its header, after {}; the limit is {}",
                         length, key, longest_sigproc_string));
      }
      return std::string(take(length));
    };
    take_string();
    while ((key = take_string()) != "HEADER_END") {
      const auto type = sigproc_types.find(key);
      if (type == sigproc_types.end()) {
        refuse(formatted("has the unknown key '{}' in its header, whose value cannot be skipped",
                         excerpt(key)));
      }
      if (type->second == 's') strings_[key] = take_string();
      if (type->second == 'q') take(8);
      if (type->second == 'd') numbers_[key] = std::bit_cast<double>(unsigned_from(take(8)));
      if (type->second == 'i') numbers_[key] = static_cast<std::int32_t>(unsigned_from(take(4)));
      if (type->second == 'b') numbers_[key] = static_cast<std::int8_t>(unsigned_from(take(1)));
    }
  }

  void fill_in_header() {
    for (const char* key : {"nchans", "nbits", "fch1", "foff", "tsamp"}) {
      if (!numbers_.contains(key)) refuse(formatted("has a header without {}", key));
    }
    numbers_.try_emplace("nifs", 1);
    numbers_.try_emplace("nbeams", 1);
    const auto whole = [&](const char* key) { return static_cast<std::int32_t>(numbers_[key]); };
    if (whole("data_type") > 1)
      refuse(formatted("has data_type {}, and a filterbank has 1", whole("data_type")));
    stored_bits = static_cast<std::uint64_t>(whole("nbits"));
    if (!std::has_single_bit(stored_bits) || stored_bits > 32)
      refuse(formatted("has nbits = {}, and it must be 1, 2, 4, 8, 16 or 32", whole("nbits")));
    kind = formatted("SIGPROC filterbank, {}-bit", stored_bits);
    signed_ = whole("signed") > 0 && stored_bits >= 8;
    header = {.observation = {.source = strings_["source_name"],
                              .raw_file = strings_["rawdatafile"],
                              .ra_hours = from_packed_angle(numbers_["src_raj"]),
                              .dec_degrees = from_packed_angle(numbers_["src_dej"]),
                              .azimuth = numbers_["az_start"],
                              .zenith_angle = numbers_["za_start"],
                              .telescope_id = whole("telescope_id"),
                              .machine_id = whole("machine_id"),
                              .beams = whole("nbeams"),
                              .beam = whole("ibeam"),
                              .barycentric = whole("barycentric")},
              .first_mhz = numbers_["fch1"],
              .step_mhz = numbers_["foff"],
              .row_seconds = numbers_["tsamp"],
              .channels = static_cast<std::uint64_t>(whole("nchans")),
              .ifs = static_cast<std::uint64_t>(whole("nifs"))};
    if (numbers_.contains("tstart")) header.observation.start_mjd = numbers_["tstart"];
    check_header();
  }

  void count_rows(const Warn& warn) {
    const std::uint64_t row_bits = header.channels * header.ifs * stored_bits;
    const std::uint64_t bytes = bytes_->size().value_or(0) - start_;
    rows = 8 * bytes / row_bits;
    if (rows == 0) {
      refuse(
          formatted("holds no whole row: by nchans, nifs and nbits one takes {} bytes, and {} "
                    "follow the header",
                    ceil_div(row_bits, 8), bytes));
    }
    if (8 * bytes % row_bits >= 8) {
      warn(formatted("'{}' ends inside row {}, which is left out", name, rows));
    } else if (numbers_["nsamples"] > 0 && numbers_["nsamples"] != static_cast<double>(rows)) {
      // Programs that cut a file short seldom mend this, so all readers go by the size.
      warn(
          formatted("'{}' has nsamples = {}, but holds {} rows", name, numbers_["nsamples"], rows));
    }
  }

  /// The first value of a byte is in its lowest bits.
  void read_values(std::uint64_t first, std::size_t count, float* into) {
    const std::uint64_t offset = start_ + first * stored_bits / 8;
    if (stored_bits == 32) {
      bytes_->read(offset, {reinterpret_cast<char*>(into), count * sizeof(float)});
      return;
    }
    const std::uint64_t skipped = first * stored_bits % 8;
    std::vector<char> stored(ceil_div(skipped + count * stored_bits, 8) + 1);
    bytes_->read(offset, std::span(stored).first(stored.size() - 1));
    const int mask = (1 << stored_bits) - 1;
    const int sign = signed_ ? 1 << (stored_bits - 1) : 0;
    for (std::size_t i = 0, at = skipped; i < count; ++i, at += stored_bits) {
      std::uint16_t word = 0;
      std::memcpy(&word, &stored[at / 8], sizeof word);
      into[i] = static_cast<float>(((word >> at % 8 & mask) ^ sign) - sign);
    }
  }

  std::unique_ptr<Bytes> bytes_;
  std::map<std::string, double> numbers_;
  std::map<std::string, std::string> strings_;
  std::size_t start_ = 0;  // Of the data, once the keys are read.
  bool signed_ = false;
};

}  // namespace

std::unique_ptr<Filterbank> open_sigproc(const std::string& name, std::unique_ptr<Bytes> bytes,
                                         const Warn& warn) {
  return std::make_unique<SigprocFile>(name, std::move(bytes), warn);
}

std::string sigproc_header(const FilterbankHeader& header) {
  std::string bytes;
  const auto put = [&](auto value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  const auto put_string = [&](std::string_view text) {
    text = text.substr(0, 79);  // SIGPROC's own programs have room for no more.
    put(static_cast<std::int32_t>(text.size()));
    bytes += text;
  };
  const auto pair = [&](std::string_view key, auto value) {
    put_string(key);
    put(value);
  };
  const Observation& observation = header.observation;
  put_string("HEADER_START");
  put_string("source_name");
  put_string(observation.source.empty() ? "unknown" : observation.source);
  if (!observation.raw_file.empty()) {
    put_string("rawdatafile");
    put_string(observation.raw_file);
  }
  pair("telescope_id", observation.telescope_id);
  pair("machine_id", observation.machine_id);
  pair("data_type", 1);
  pair("barycentric", observation.barycentric);
  pair("nbeams", observation.beams);
  pair("ibeam", observation.beam);
  pair("src_raj", to_packed_angle(observation.ra_hours));
  pair("src_dej", to_packed_angle(observation.dec_degrees));
  pair("az_start", observation.azimuth);
  pair("za_start", observation.zenith_angle);
  pair("tstart", observation.start_mjd.value_or(0));
  pair("tsamp", header.row_seconds);
  pair("fch1", header.first_mhz);
  pair("foff", header.step_mhz);
  pair("nchans", static_cast<std::int32_t>(header.channels));
  pair("nifs", static_cast<std::int32_t>(header.ifs));
  pair("nbits", 32);
  put_string("HEADER_END");
  return bytes;
}

}  // namespace gpudyno::spectrum
