#include "spectrum/stream/dropout.hpp"

#include <algorithm>
#include <cstring>

namespace gpudyno::spectrum {

std::optional<std::size_t> find_dropout(Format format, const Input& input, std::size_t length) {
  // Wherever a row starts, it covers a whole probe. Shorter ones could be equal by chance.
  const std::size_t probe = std::clamp<std::size_t>(length / 2, 64, 4096);
  const std::size_t bytes = sample_bytes(format);
  for (std::size_t first = 0; first + probe <= input.count; first += probe) {
    const std::byte* start = static_cast<const std::byte*>(input.samples) + first * bytes;
    if (std::memcmp(start, start + bytes, (probe - 1) * bytes) == 0) return first;
  }
  return std::nullopt;
}

}  // namespace gpudyno::spectrum
