// The pulse search on the CPU. A vector's lanes are neighbouring columns, so every lane folds at
// the same period, and one segment of them stays in the core's cache for all periods.
#include "spectrum/detect/cpu/fold.hpp"

#include <omp.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <new>

#include "spectrum/fft/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spectrum/detect/cpu/fold.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::spectrum::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::size_t;
using Vector = hn::Vec<hn::ScalableTag<float>>;

constexpr hn::ScalableTag<float> tag;
constexpr size_t lanes = hn::MaxLanes(tag);

/// Fills `series` with power / mean - 1, or with zeros where the mean is 0 or not finite.
void load_series(const float* power, size_t pitch, size_t rows, size_t columns, float* series) {
  const Vector share = hn::Set(tag, 1 / static_cast<float>(rows));
  Vector mean = hn::Zero(tag);
  Vector lost = hn::Zero(tag);  // Kahan's compensation.
  for (size_t row = 0; row < rows; ++row) {
    float* to = series + row * lanes;
    if (columns == lanes) {
      hn::Store(hn::LoadU(tag, power + row * pitch), tag, to);
    } else {
      std::fill(std::copy_n(power + row * pitch, columns, to), to + lanes, 0.0F);
    }
    const Vector term = hn::Load(tag, to) * share - lost;
    const Vector sum = mean + term;
    lost = (sum - mean) - term;
    mean = sum;
  }
  const auto usable =
      hn::And(mean > hn::Zero(tag), mean <= hn::Set(tag, std::numeric_limits<float>::max()));
  for (float* at = series; at < series + rows * lanes; at += lanes) {
    hn::Store(hn::IfThenElseZero(usable, (hn::Load(tag, at) - mean) / mean), tag, at);
  }
}

/// These two write a profile and return its largest value.
template <size_t Terms>
HWY_INLINE Vector fold_terms(const float* series, const Period& period, float* profile) {
  const float* later[Terms - 1];
  for (size_t j = 0; j < Terms - 1; ++j) later[j] = series + period.starts[j] * lanes;
  Vector largest = hn::Zero(tag);
  for (size_t at = 0, end = period.width * lanes; at < end; at += lanes) {
    Vector sum = hn::Load(tag, series + at);
#pragma GCC unroll 4
    for (size_t j = 0; j < Terms - 1; ++j) sum += hn::Load(tag, later[j] + at);
    hn::Store(sum, tag, profile + at);
    largest = hn::Max(largest, sum);
  }
  return largest;
}

HWY_INLINE Vector halve(float* profile, size_t width) {
  const float* upper = profile + (width - width / 2) * lanes;
  Vector largest = hn::Zero(tag);
  for (size_t at = 0; at < width / 2 * lanes; at += lanes) {
    const Vector sum = hn::Load(tag, profile + at) + hn::Load(tag, upper + at);
    hn::Store(sum, tag, profile + at);
    largest = hn::Max(largest, sum);
  }
  return largest;
}

void fold_series(const FoldJob& job, const float* series, float* profile, size_t columns,
                 FoldKey* keys) {
  Vector best = hn::Set(tag, 1);
  Vector best_number = hn::Zero(tag);
  for (unsigned index = 0; index < job.period_count; ++index) {
    const Period& period = job.periods[index];
    Vector largest;
    if (period.terms == 3) {
      largest = fold_terms<3>(series, period, profile);
    } else if (period.terms == 4) {
      largest = fold_terms<4>(series, period, profile);
    } else {
      largest = fold_terms<5>(series, period, profile);
    }
    for (unsigned halvings = 0;; ++halvings) {
      const Vector score = largest * hn::Set(tag, period.weights[halvings]);
      const auto number = static_cast<float>(index * folds_per_period + halvings);
      best_number = hn::IfThenElse(score > best, hn::Set(tag, number), best_number);
      best = hn::Max(best, score);
      if (halvings == job.halvings) break;
      largest = halve(profile, period.width >> halvings);
    }
  }
  HWY_ALIGN float scores[lanes];
  HWY_ALIGN float numbers[lanes];
  hn::Store(best, tag, scores);
  hn::Store(best_number, tag, numbers);
  for (size_t i = 0; i < columns; ++i) {
    const FoldKey score = std::bit_cast<std::uint32_t>(scores[i]);
    keys[i] = scores[i] > 1 ? score << 32 | ~static_cast<std::uint32_t>(numbers[i]) : 0;
  }
}

void fold_matrix(const FoldJob& job, int threads) {
  const size_t groups = (job.columns + lanes - 1) / lanes;
  const size_t room = 2 * job.rows * lanes;
  const auto scratch = hwy::AllocateAligned<float>(room * threads);
  if (!scratch) throw std::bad_alloc();
#pragma omp parallel for schedule(guided) num_threads(threads)
  for (size_t item = 0; item < job.segments * groups; ++item) {
    float* series = scratch.get() + room * omp_get_thread_num();
    const size_t segment = item / groups;
    const size_t first = item % groups * lanes;
    const size_t columns = std::min(lanes, job.columns - first);
    load_series(job.power + segment * job.stride * job.pitch + first, job.pitch, job.rows, columns,
                series);
    fold_series(job, series, series + job.rows * lanes, columns,
                job.keys + segment * job.columns + first);
  }
}

}  // namespace
}  // namespace gpudyno::spectrum::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno::spectrum::cpu {

HWY_EXPORT(fold_matrix);

void fold(const FoldJob& job, int threads) { HWY_DYNAMIC_DISPATCH(fold_matrix)(job, threads); }

}  // namespace gpudyno::spectrum::cpu
#endif
