#include "machine/benchmarks/gemm/reference.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/seeded.h"

namespace gpudyno::gemm {
namespace {

using Int128 = __int128;

constexpr u32 seed_of_a = 20;
constexpr u32 seed_of_b = 22;
constexpr u32 seed_of_weights = 24;
constexpr int largest_weight = 256;

/// In units of 2^-47. f64 gets twice the digits, so that a detour through f32 shows.
i64 input_at(Type type, u32 seed, u64 index) {
  const i64 high = i64{seeded_integer(seed, index)} * (1 << 24);
  return type == Type::f64 ? high + (seeded_integer(seed + 1, index) & 0xffffff) : high;
}

long double from_units_squared(Int128 sum) { return static_cast<long double>(sum) * 0x1p-94L; }

/// Never small, so that no column hides.
i32 column_weight(u64 column) {
  const i32 weight = seeded_integer(seed_of_weights, column) % (largest_weight / 2);
  return weight + (weight < 0 ? -largest_weight / 2 : largest_weight / 2);
}

std::uint16_t rounded_to_16_bits(float value, Type type) {
  const u32 bits = bits_of_float(value);
  if (type == Type::bf16) return (bits + 0x8000) >> 16;
  const u32 sign = bits >> 16 & 0x8000;
  if (std::abs(value) < 0x1p-14F) return sign | std::lround(std::abs(value) * 0x1p24F);
  return sign | ((bits & 0x7fffffff) - ((127 - 15) << 23) + 0x1000) >> 13;
}

void fill_matrix(Span matrix, Type type, u32 seed, int threads) {
  const std::size_t bytes = facts(type).input_bytes;
#pragma omp parallel for num_threads(threads)
  for (u64 i = 0; i < matrix.bytes / bytes; ++i) {
    if (type == Type::f64) {
      matrix.pointer<double>()[i] = static_cast<double>(input_at(type, seed, i)) * 0x1p-47;
    } else if (bytes == sizeof(float)) {
      matrix.pointer<float>()[i] = seeded_float(seed, i);
    } else {
      matrix.pointer<std::uint16_t>()[i] = rounded_to_16_bits(seeded_float(seed, i), type);
    }
  }
}

/// Some 16 times the RMS error. The roundings of a sum add up as a random walk. Tensor cores round
/// their inputs, and truncate their sums.
double allowed_ulps(Type type, u64 k) {
  const double summing = 16 + 8 * std::sqrt(k);
  if (type == Type::f64 || type == Type::f32) return std::ceil(summing);
  return std::ceil(summing + k / 4.0 + std::ldexp(8, 24 - facts(type).input_digits));
}

}  // namespace

void fill_inputs(const Matrices& on_host, int threads) {
  fill_matrix(on_host.a, on_host.type, seed_of_a, threads);
  fill_matrix(on_host.b, on_host.type, seed_of_b, threads);
}

Reference::Reference(Type type, const Shape& shape, int threads)
    : type_(type), shape_(shape), threads_(threads), row_sums_(shape.m) {
  const u64 m = shape.m;
  const u64 n = shape.n;
  const u64 k = shape.k;
  const u64 side = std::clamp<u64>(std::sqrt(0x1p24 / k), 2, 64);
  const u64 rows = std::min(m, side);
  const u64 columns = std::min(n, side);
  const auto spread = [](u64 i, u64 count, u64 over) {
    return i * (over - 1) / std::max<u64>(1, count - 1);
  };
  grid_.resize(rows * columns);
#pragma omp parallel for num_threads(threads)
  for (u64 i = 0; i < rows * columns; ++i) {
    const u64 row = spread(i / columns, rows, m);
    const u64 column = spread(i % columns, columns, n);
    Int128 sum = 0;
    for (u64 step = 0; step < k; ++step) {
      sum += Int128{input_at(type, seed_of_a, row * k + step)} *
             input_at(type, seed_of_b, step * n + column);
    }
    grid_[i] = {row * n + column, from_units_squared(sum)};
  }

  // (a b) w = a (b w)
  std::vector<std::int16_t> weights(n);
  for (u64 column = 0; column < n; ++column) weights[column] = column_weight(column);
  std::vector<Int128> weighted_b(k);
#pragma omp parallel for num_threads(threads)
  for (u64 step = 0; step < k; ++step) {
    Int128 sum = 0;
    for (u64 column = 0; column < n; ++column) {
      sum += input_at(type, seed_of_b, step * n + column) * weights[column];
    }
    weighted_b[step] = sum;
  }
#pragma omp parallel for num_threads(threads)
  for (u64 row = 0; row < m; ++row) {
    Int128 sum = 0;
    for (u64 step = 0; step < k; ++step) {
      sum += weighted_b[step] * input_at(type, seed_of_a, row * k + step);
    }
    row_sums_[row] = from_units_squared(sum);
  }
}

template <typename Real>
Check Reference::check_as(const Real* c) const {
  const double typical = std::sqrt(shape_.k) / 3;
  const double ulp = std::ldexp(std::numeric_limits<Real>::epsilon(), std::ilogb(typical));
  const auto ulps_between = [ulp](long double value, long double exact) -> double {
    return std::isfinite(value) ? std::abs(value - exact) / ulp : INFINITY;
  };
  const double allowed = allowed_ulps(type_, shape_.k);
  UlpTally tally;
  for (const auto& [index, exact] : grid_) tally.add(index, ulps_between(c[index], exact));
  Check check = check_ulps(tally, allowed);
  if (!check.right()) return check;

  const u64 n = shape_.n;
  const double allowed_in_row = allowed * largest_weight * std::max(1.0, std::sqrt(n) / 2);
  u64 first_wrong = shape_.m;
#pragma omp parallel for num_threads(threads_) reduction(min : first_wrong)
  for (u64 row = 0; row < shape_.m; ++row) {
    long double sum = 0;
    for (u64 column = 0; column < n; ++column) {
      sum += static_cast<long double>(c[row * n + column]) * column_weight(column);
    }
    if (ulps_between(sum, row_sums_[row]) > allowed_in_row)
      first_wrong = std::min(first_wrong, row);
  }
  if (first_wrong < shape_.m) {
    return {.fault = formatted("row {} of the GEMM does not add up to its checksum", first_wrong)};
  }
  return check;
}

Check Reference::check(Span c) const {
  return type_ == Type::f64 ? check_as(c.pointer<double>()) : check_as(c.pointer<float>());
}

}  // namespace gpudyno::gemm
