#include "machine/benchmarks/hybrid/job.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "core/seeded.h"

namespace gpudyno::hybrid {
namespace {

constexpr u32 seed_of_a = 7;
constexpr u32 seed_of_b = 8;

/// In 32nds.
i64 element(u32 seed, u64 index) { return seeded_integer(seed, index) >> 18; }

}  // namespace

void fill_row_of_a(std::span<float> elements, u64 row) {
  for (u64 i = 0; i < elements.size(); ++i) {
    elements[i] = static_cast<float>(element(seed_of_a, row * elements.size() + i)) / 32;
  }
}

std::vector<float> make_b(const HybridJob& job) {
  std::vector<float> b(job.is_gemm ? job.width * job.width : 0);
  for (u64 i = 0; i < b.size(); ++i) b[i] = static_cast<float>(element(seed_of_b, i)) / 32;
  return b;
}

Digests::Digests(const HybridJob& job) : weights_(job.width), weights_of_a_(job.width) {
  std::mt19937_64 random(job.width);
  for (u64& weight : weights_) weight = random() | 1;
  for (u64 row = 0; row < job.width; ++row) {
    if (!job.is_gemm)
      weights_of_a_[row] = static_cast<u64>(std::lround(32 * HybridJob::scalar)) * weights_[row];
    for (u64 column = 0; job.is_gemm && column < job.width; ++column) {
      weights_of_a_[row] +=
          static_cast<u64>(element(seed_of_b, row * job.width + column)) * weights_[column];
    }
  }
}

std::optional<u64> Digests::of(const float* row_of_c) const {
  u64 digest = 0;
  for (u64 i = 0; i < weights_.size(); ++i) {
    const float scaled = row_of_c[i] * 1024;
    const i64 whole = std::abs(scaled) < 0x1p30F ? static_cast<i64>(scaled) : 0;
    if (static_cast<float>(whole) != scaled) return std::nullopt;
    digest += static_cast<u64>(whole) * weights_[i];
  }
  return digest;
}

u64 Digests::expected(u64 row) const {
  const u64 width = weights_of_a_.size();
  u64 digest = 0;
  for (u64 i = 0; i < width; ++i)
    digest += static_cast<u64>(element(seed_of_a, row * width + i)) * weights_of_a_[i];
  return digest;
}

std::vector<u64> split_rows(u64 rows, const std::vector<double>& rates) {
  const double total = std::accumulate(rates.begin(), rates.end(), 0.0);
  std::vector<u64> shares;
  double so_far = 0;
  u64 given = 0;
  for (const double rate : rates) {
    so_far += rate;
    const auto end = static_cast<u64>(std::llround(static_cast<double>(rows) * (so_far / total)));
    shares.push_back(end - given);
    given = end;
  }
  return shares;
}

}  // namespace gpudyno::hybrid
