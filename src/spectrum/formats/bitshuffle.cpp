#include "spectrum/formats/bitshuffle.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/format.hpp"
#include "core/shared_library.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "spectrum/formats/encoding.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr unsigned with_lz4 = 2;
constexpr unsigned with_zstd = 3;
constexpr std::size_t chunk_header_bytes = 12;

auto* lz4_decompress() {
  static auto* const function = SharedLibrary({"liblz4.so.1"}, "liblz4-1")
                                    .get<int(const char*, char*, int, int)>("LZ4_decompress_safe");
  return function;
}

auto* zstd_decompress() {
  static auto* const function =
      SharedLibrary({"libzstd.so.1"}, "libzstd1")
          .get<std::size_t(void*, std::size_t, const void*, std::size_t)>("ZSTD_decompress");
  return function;
}

/// Within each of their bytes, bit j of word i changes places with bit i of word j.
void transpose_bits(std::array<std::uint64_t, 8>& words) {
  constexpr std::array masks{0x5555555555555555ULL, 0x3333333333333333ULL, 0x0F0F0F0F0F0F0F0FULL};
#pragma GCC unroll 3
  for (unsigned stage = 0; stage < 3; ++stage) {
    const unsigned apart = 1U << stage;
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; ++i) {
      if ((i & apart) != 0) continue;
      const std::uint64_t differing = (words[i] >> apart ^ words[i + apart]) & masks[stage];
      words[i + apart] ^= differing;
      words[i] ^= differing << apart;
    }
  }
}

/// A block holds a plane for each bit of an element, with eight elements to a byte. It must be
/// followed by seven bytes that can be read.
void unshuffle_block(const char* planes, std::size_t elements, std::size_t element_bytes,
                     char* to) {
  const std::size_t plane_bytes = elements / 8;
  for (std::size_t first = 0; first < plane_bytes; first += 8) {
    const std::size_t groups = std::min<std::size_t>(8, plane_bytes - first);
    for (std::size_t byte = 0; byte < element_bytes; ++byte) {
      std::array<std::uint64_t, 8> words{};
#pragma GCC unroll 8
      for (std::size_t bit = 0; bit < 8; ++bit)
        std::memcpy(&words[bit], planes + (8 * byte + bit) * plane_bytes + first, 8);
      transpose_bits(words);
      char* place = to + 8 * first * element_bytes + byte;
      for (std::size_t group = 0; group < groups; ++group) {
#pragma GCC unroll 8
        for (std::uint64_t& word : words) {
          *place = static_cast<char>(word);
          word >>= 8;
          place += element_bytes;
        }
      }
    }
  }
}

}  // namespace

Bitshuffle::Bitshuffle(std::span<const unsigned> values) {
  const auto value = [&](std::size_t place) { return place < values.size() ? values[place] : 0; };
  element_bytes_ = value(2);
  compression_ = value(4);
  if (element_bytes_ == 0 || element_bytes_ > 8 || value(3) % 8 != 0 ||
      (compression_ != 0 && compression_ != with_lz4 && compression_ != with_zstd)) {
    throw Error(Error::Kind::input,
                formatted("the filter bitshuffle has unknown settings: elements of {} bytes, "
                          "blocks of {} and compression {}",
                          element_bytes_, value(3), compression_));
  }
  block_elements_ = value(3) != 0 ? value(3) : round_down(8192 / element_bytes_, 8);
  if (compression_ == with_lz4) lz4_decompress();
  if (compression_ == with_zstd) zstd_decompress();
}

std::size_t Bitshuffle::decoded_bytes(std::string_view chunk) const {
  return compression_ == 0 ? chunk.size() : unsigned_from(chunk.substr(0, 8), true);
}

bool Bitshuffle::expand(std::string_view packed, std::span<char> into) const {
  if (compression_ == with_zstd)
    return zstd_decompress()(into.data(), into.size(), packed.data(), packed.size()) == into.size();
  if (compression_ == 0) return packed.copy(into.data(), into.size()) == into.size();
  const auto wanted = static_cast<int>(into.size());
  return lz4_decompress()(packed.data(), into.data(), static_cast<int>(packed.size()), wanted) ==
         wanted;
}

bool Bitshuffle::decode(std::string_view chunk, std::size_t offset, std::span<char> into) const {
  const std::size_t total = decoded_bytes(chunk);
  const std::size_t end = offset + into.size();
  const std::size_t group_bytes = 8 * element_bytes_;
  std::size_t block_bytes = block_elements_ * element_bytes_;
  if (compression_ != 0) {
    if (chunk.size() < chunk_header_bytes) return false;
    block_bytes = unsigned_from(chunk.substr(8, 4), true);
    chunk.remove_prefix(chunk_header_bytes);
  }
  if (end > total || total > GiB || block_bytes == 0 || block_bytes % group_bytes != 0)
    return false;
  const auto keep = [&](const char* bytes, std::size_t start, std::size_t count) {
    const std::size_t first = std::max(start, offset);
    std::memcpy(into.data() + first - offset, bytes + first - start,
                std::min(start + count, end) - first);
  };

  // What does not fill a group of eight elements follows the blocks as it is.
  const std::size_t shuffled = round_down(total, group_bytes);
  std::vector<char> planes(std::min(block_bytes, shuffled) + 8);
  std::vector<char> plain(planes.size());
  for (std::size_t start = 0; start < std::min(shuffled, end); start += block_bytes) {
    const std::size_t count = std::min(block_bytes, shuffled - start);
    const std::size_t prefix = compression_ == 0 ? 0 : 4;
    const std::size_t packed = compression_ == 0 ? count : unsigned_from(chunk.substr(0, 4), true);
    if (chunk.size() < prefix + packed) return false;
    if (start + count > offset) {
      if (!expand(chunk.substr(prefix, packed), std::span(planes).first(count))) return false;
      unshuffle_block(planes.data(), count / element_bytes_, element_bytes_, plain.data());
      keep(plain.data(), start, count);
    }
    chunk.remove_prefix(prefix + packed);
  }
  if (end <= shuffled) return true;
  if (chunk.size() < total - shuffled) return false;
  keep(chunk.data(), shuffled, total - shuffled);
  return true;
}

}  // namespace gpudyno::spectrum
