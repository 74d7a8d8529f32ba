// HDF5's filter 32008, which is otherwise a plugin that users must find and install.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace gpudyno::spectrum {

inline constexpr int bitshuffle_filter = 32008;

class Bitshuffle {
 public:
  /// Takes the filter's values from a dataset. Throws an input Error for ones that it cannot serve.
  explicit Bitshuffle(std::span<const unsigned> values);

  /// What the chunk says that it holds.
  [[nodiscard]] std::size_t decoded_bytes(std::string_view chunk) const;
  /// Decodes the part of the chunk that starts `offset` bytes in. False if the chunk is damaged.
  [[nodiscard]] bool decode(std::string_view chunk, std::size_t offset, std::span<char> into) const;

 private:
  [[nodiscard]] bool expand(std::string_view packed, std::span<char> into) const;

  std::size_t element_bytes_ = 0;
  std::size_t block_elements_ = 0;
  unsigned compression_ = 0;
};

}  // namespace gpudyno::spectrum
