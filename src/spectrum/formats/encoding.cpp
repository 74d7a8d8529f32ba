#include "spectrum/formats/encoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <map>

#include "core/format.hpp"
#include "core/text.hpp"

namespace gpudyno::spectrum {
namespace {

static_assert(std::endian::native == std::endian::little);

using Number = Encoding::Number;

template <std::size_t Size>
void decode_sized(const Encoding& encoding, const char* from, std::size_t from_stride, float* to,
                  std::size_t to_stride, std::size_t count) {
  constexpr int unused_bits = 64 - 8 * Size;
  const auto each = [&, big_endian = encoding.big_endian](auto value_of) {
    for (std::size_t i = 0; i < count; ++i) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, from + i * from_stride, Size);
      if (big_endian) bits = __builtin_bswap64(bits) >> unused_bits;
      to[i * to_stride] = static_cast<float>(value_of(bits));
    }
  };
  const auto as_signed = [](std::uint64_t bits) {
    return static_cast<std::int64_t>(bits << unused_bits) >> unused_bits;
  };
  if (encoding.number == Number::signed_integer) {
    each(as_signed);
  } else if (encoding.number == Number::unsigned_integer) {
    constexpr std::uint64_t top_bit = std::uint64_t{1} << (8 * Size - 1);
    each([&](std::uint64_t bits) { return static_cast<double>(as_signed(bits ^ top_bit)) + 0.5; });
  } else if constexpr (Size == 4) {
    each([](std::uint64_t bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); });
  } else if constexpr (Size == 8) {
    each([](std::uint64_t bits) { return std::bit_cast<double>(bits); });
  }
}

}  // namespace

bool Encoding::supported() const {
  return part_bytes == 4 || part_bytes == 8 ||
         (number != Number::floating && part_bytes >= 1 && part_bytes <= 3);
}

std::string Encoding::name() const {
  return formatted("{}{}{}{}", complex ? 'c' : 'r', static_cast<char>(number), 8 * part_bytes,
                   big_endian && part_bytes > 1 ? "_be" : "");
}

std::optional<Format> Encoding::native() const {
  static const std::map<std::string, Format> formats{
      {"cu8", Format::cu8}, {"cs8", Format::cs8}, {"cs16", Format::cs16}, {"cf32", Format::cf32},
      {"ru8", Format::ru8}, {"rs8", Format::rs8}, {"rs16", Format::rs16}, {"rf32", Format::rf32}};
  const auto found = formats.find(name());
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Encoding> parse_encoding(std::string_view name) {
  // GNU Radio, UHD, Universal Radio Hacker and SoX.
  static const std::map<std::string, std::string> aliases{
      {"cfile", "cf32"},      {"fc32", "cf32"},       {"fc64", "cf64"},      {"sc16", "cs16"},
      {"sc8", "cs8"},         {"complex", "cf32"},    {"complex16u", "cu8"}, {"complex16s", "cs8"},
      {"complex32s", "cs16"}, {"complex32u", "cu16"}, {"u8", "ru8"},         {"s8", "rs8"},
      {"s16", "rs16"},        {"s32", "rs32"},        {"f32", "rf32"},       {"f64", "rf64"}};
  std::string text = lower_case(name);
  if (const auto alias = aliases.find(text); alias != aliases.end()) text = alias->second;
  if (text.size() < 3 || (text[0] != 'c' && text[0] != 'r')) return std::nullopt;
  const char number = text[1] == 'i' ? 's' : text[1];
  if (number != 'u' && number != 's' && number != 'f') return std::nullopt;

  std::size_t bits = 0;
  const char* const end = text.data() + text.size();
  const std::string_view order(std::from_chars(text.data() + 2, end, bits).ptr, end);
  const Encoding encoding{text[0] == 'c', static_cast<Number>(number), bits / 8, order == "_be"};
  const bool known_order = order.empty() || order == "_le" || order == "_be";
  if (bits % 8 != 0 || !known_order || !encoding.supported()) return std::nullopt;
  return encoding;
}

void decode_parts(const Encoding& encoding, const char* from, std::size_t from_stride, float* to,
                  std::size_t to_stride, std::size_t count) {
  constexpr std::array by_size{decode_sized<1>, decode_sized<2>, decode_sized<3>, decode_sized<4>};
  const auto decode =
      encoding.part_bytes == 8 ? decode_sized<8> : by_size.at(encoding.part_bytes - 1);
  decode(encoding, from, from_stride, to, to_stride, count);
}

std::uint64_t unsigned_from(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

}  // namespace gpudyno::spectrum
