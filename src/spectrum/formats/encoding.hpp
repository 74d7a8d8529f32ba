// How one sample is stored, and how it becomes floats when the transforms cannot load it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpudyno/spectrum.hpp"

namespace gpudyno::spectrum {

struct Encoding {
  enum class Number : char { unsigned_integer = 'u', signed_integer = 's', floating = 'f' };

  bool complex = false;
  Number number = Number::signed_integer;
  std::size_t part_bytes = 1;  ///< Of I, of Q, or of a real sample.
  bool big_endian = false;

  /// Integers of 1, 2, 3, 4 or 8 bytes, and floats of 4 or 8.
  [[nodiscard]] bool supported() const;
  [[nodiscard]] std::size_t parts() const { return complex ? 2 : 1; }
  /// "cu8", "rs16", "cf64_be".
  [[nodiscard]] std::string name() const;
  /// The Format that has these very bytes, if there is one.
  [[nodiscard]] std::optional<Format> native() const;
};

/// Reads our names, SigMF's ("ci16_le") and those of common programs ("cfile", "sc16").
std::optional<Encoding> parse_encoding(std::string_view name);

/// Converts `count` parts that lie `from_stride` bytes apart into floats `to_stride` floats apart.
/// Integers keep their values, unsigned ones less the middle of their range.
void decode_parts(const Encoding& encoding, const char* from, std::size_t from_stride, float* to,
                  std::size_t to_stride, std::size_t count);

/// An unsigned number of up to 8 bytes.
std::uint64_t unsigned_from(std::string_view bytes, bool big_endian = false);

}  // namespace gpudyno::spectrum
