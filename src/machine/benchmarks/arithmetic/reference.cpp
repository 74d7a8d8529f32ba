#include "machine/benchmarks/arithmetic/reference.hpp"

#include <cmath>

#include "core/seeded.h"

namespace gpudyno {
namespace {

/// Where x² + c is chaotic and stays within ±2.
constexpr double chaotic_constant = -1.9;

template <typename T>
T start_of_chain(u32 chain) {
  const auto start = [&](u32 seed) {
    return chain == DISTINCT_CHAINS ? chaotic_constant : double{seeded_float(seed, chain)};
  };
  if constexpr (std::is_same_v<T, HalfPair>) {
    return {double_to_half(start(1)), double_to_half(start(2))};
  } else if constexpr (std::is_integral_v<T>) {
    // With c = 5 (mod 8), x·c + c passes through every 32-bit number.
    return 8 * static_cast<u32>(seeded_integer(1, chain)) + 5;
  } else {
    return static_cast<T>(start(1));
  }
}

template <typename T>
T chain_step(T x, T c) {
  if constexpr (std::is_same_v<T, HalfPair>) {
    // Exact in a double, so only the conversion rounds.
    const auto step = [&](std::size_t i) {
      return double_to_half(half_to_double(x[i]) * half_to_double(x[i]) + half_to_double(c[i]));
    };
    return {step(0), step(1)};
  } else if constexpr (std::is_integral_v<T>) {
    return x * c + c;
  } else {
    return chaotic_step(x, c);
  }
}

template <typename T>
double chain_error(T value, T expected) {
  if (value == expected) return 0;
  if constexpr (std::is_same_v<T, HalfPair>) {
    return std::max(std::abs(value[0] - expected[0]), std::abs(value[1] - expected[1]));
  } else if constexpr (std::is_integral_v<T>) {
    return std::abs(static_cast<double>(value) - expected);
  } else {
    return ulps_off(value, expected, expected);
  }
}

}  // namespace

double half_to_double(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int significand = (bits & 1023) + (exponent > 0 ? 1024 : 0);
  return std::ldexp((bits & 0x8000) != 0 ? -significand : significand, std::max(exponent, 1) - 25);
}

std::uint16_t double_to_half(double value) {
  const int exponent = std::max(std::ilogb(value), -14);
  // A significand that rounds up to 2048 carries into the exponent.
  const auto significand = std::lrint(std::ldexp(std::abs(value), 10 - exponent));
  return static_cast<std::uint16_t>((std::signbit(value) ? 0x8000 : 0) + ((exponent + 14) << 10) +
                                    significand);
}

template <typename T>
std::vector<T> chain_starts() {
  std::vector<T> starts(DISTINCT_CHAINS + 1);
  for (u32 chain = 0; chain < starts.size(); ++chain) starts[chain] = start_of_chain<T>(chain);
  return starts;
}

template <typename T>
Check check_chain_ends(const std::vector<T>& ends, std::uint64_t steps) {
  std::vector<T> x = chain_starts<T>();
  for (std::uint64_t step = 0; step < steps; ++step) {
    for (u32 chain = 0; chain < DISTINCT_CHAINS; ++chain) x[chain] = chain_step(x[chain], x.back());
  }
  UlpTally tally;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    tally.add(i, chain_error(ends[i], x[i % DISTINCT_CHAINS]));
  }
  return check_ulps(tally, 0);
}

template std::vector<float> chain_starts();
template std::vector<double> chain_starts();
template std::vector<HalfPair> chain_starts();
template std::vector<u32> chain_starts();
template Check check_chain_ends(const std::vector<float>&, std::uint64_t);
template Check check_chain_ends(const std::vector<double>&, std::uint64_t);
template Check check_chain_ends(const std::vector<HalfPair>&, std::uint64_t);
template Check check_chain_ends(const std::vector<u32>&, std::uint64_t);

}  // namespace gpudyno
