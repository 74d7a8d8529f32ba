#include "tune/problem/whole_numbers.hpp"

#include <cmath>
#include <cstring>
#include <random>

namespace gpudyno::tune {

ExactNumber exact_of(const Datum& number) {
  return number.is_integer() ? static_cast<ExactNumber>(number.integer()) : number.real();
}

ExactNumber exact_of_bits(NumberFormat format, u64 bits) {
  if (format.bits < 64 || format.fraction_bits > 0) return number_of_bits(format, bits);
  return format.is_signed != 0 ? static_cast<ExactNumber>(static_cast<i64>(bits))
                               : static_cast<ExactNumber>(bits);
}

u64 bits_of_whole(ExactNumber number) {
  return number < 0 ? static_cast<u64>(static_cast<i64>(number)) : static_cast<u64>(number);
}

bool can_hold(const ElementType& whole_type, ExactNumber number) {
  const NumberFormat format = whole_type.format;
  const ExactNumber bound = std::ldexp(ExactNumber{1}, format.bits - format.is_signed);
  return number == std::floor(number) && number < bound && number >= -bound * format.is_signed;
}

std::string random_integers(ExactNumber low, ExactNumber high, u64 count, u64 seed) {
  const u64 first = bits_of_whole(std::floor(low));
  std::uniform_int_distribution<u64> above_first(0, bits_of_whole(std::ceil(high) - 1) - first);
  std::mt19937_64 random(seed);
  std::string bytes(count * sizeof(u64), '\0');
  for (u64 i = 0; i < count; ++i) {
    const u64 bits = first + above_first(random);
    std::memcpy(&bytes[i * sizeof bits], &bits, sizeof bits);
  }
  return bytes;
}

}  // namespace gpudyno::tune
