// Octave 0 follows every slope one column wide. For signals that are smeared, octave n follows
// slopes from 2^(n-1) to three times that, on columns that are 2^n wide and overlap by half.
#include "spectrum/drift/tree.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/units.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr int full_radix = 16;

int octave_step(int octave) { return octave == 0 ? 1 : 1 << (octave - 1); }

int octaves_of(const TreeShape& shape) {
  int octaves = 1;
  while (shape.smeared && 1.3 * octave_step(octaves) < shape.steepest()) ++octaves;
  return octaves;
}

/// Paths are numbered from this shear's first.
int first_shear(const TreeShape& shape, int octave) {
  return octave == 0 ? static_cast<int>(std::floor(shape.least_slope)) : -3;
}

int floor_div(int value, int by) { return value / by - (value % by < 0 ? 1 : 0); }

/// Starts that go through the passes together: enough to fill the device, and to outweigh the
/// columns past them that the earlier passes must add up too.
int starts_at_once(const TreeShape& shape, bool on_cpu) {
  const int floats = on_cpu ? 1 << 16 : shape.rows <= full_radix ? 1 << 24 : 1 << 23;
  const int wanted = std::max({3 * shape.rows, floats / shape.rows, 2 * shape.reach()});
  return static_cast<int>(ceil_div(wanted, starts_in_group)) * starts_in_group;
}

/// Of one of the two arrays through which the passes go.
std::size_t sums_floats(int rows, int starts) {
  const int whole = rows > 256 ? 256 : full_radix;
  return rows <= full_radix
             ? 0
             : ceil_div(rows, whole) * whole * static_cast<std::size_t>(starts + rows);
}

}  // namespace

double deviation_per_difference(double terms) {
  terms = std::min(terms, 100.0);
  return std::sqrt(std::numbers::pi * terms) * std::tgamma(terms) / std::tgamma(terms + 0.5) / 2;
}

std::unique_ptr<DriftKernels> make_drift_kernels(const Device& device, Queue& queue) {
  return device.spec().is_cpu() ? make_cpu_drift_kernels() : make_cuda_drift_kernels(device, queue);
}

int TreeShape::padded_rows() const {
  int padded = 4;
  while (padded < rows) padded *= 4;
  return padded;
}

int TreeShape::reach() const {
  // A widened path is a few of its own columns wide, and as far off its line.
  return static_cast<int>(std::ceil(steepest() * (rows + (smeared ? 4 : 0)))) + 8;
}

double TreeShape::paths() const { return (most_slope - least_slope) * (rows - 1) + 1; }

TreePath::TreePath(const TreeShape& shape, PathKey key, int group_column)
    : padded_rows(shape.padded_rows()),
      step(octave_step(static_cast<int>(key >> 5 & 15))),
      width((key >> 5 & 15) == 0 ? 1 : 2 * step),
      start(group_column + static_cast<int>(key % starts_in_group)),
      shear(first_shear(shape, width - 1) + static_cast<int>(key >> 9 & 0x7FFFFF) / padded_rows),
      move(static_cast<int>(key >> 9 & 0x7FFFFF) % padded_rows),
      sum(float_of_bits(static_cast<u32>(key >> 32))) {}

int TreePath::column(int row) const {
  int moved = shear * row;
  for (int half = padded_rows / 2, left = move; half > 0; half /= 2, left /= 2)
    moved += (row & half) != 0 ? (left + 1) / 2 : 0;
  return start + moved * step;
}

float TreePath::level(const Plane& weighed) const {
  float total = 0;
  for (int row = 0; row < weighed.rows; ++row) {
    const int first = column(row);
    for (int at = std::max(first, 0); at < std::min(first + width, weighed.columns); ++at)
      total += weighed.row(row)[at];
  }
  return total / std::sqrt(static_cast<float>(weighed.rows * width));
}

TreeSearch::TreeSearch(Device& device, Queue& queue)
    : queue_(&queue),
      on_cpu_(device.spec().is_cpu()),
      kernels_(make_drift_kernels(device, queue)),
      weighed_(device),
      cells_(device),
      trends_(device),
      widened_(device),
      sums_(device) {}

std::size_t TreeSearch::bytes_for(const TreeShape& shape, int columns, bool on_cpu) {
  const int starts = std::min(starts_at_once(shape, on_cpu), columns + 2 * shape.reach());
  const std::size_t rows = shape.rows;
  const std::size_t widened = shape.smeared ? rows * (starts + 3 * rows + 8) : 0;
  return ((rows + 1) * columns * 17 / 16 + widened + 2 * sums_floats(shape.rows, starts)) *
         sizeof(float);
}

WeighJob TreeSearch::weigh(const Plane& powers, const TreeShape& shape) {
  const std::size_t rows = powers.rows;
  const std::size_t cells = ceil_div(powers.columns, 1 << shape.log2_cell);
  const int trends = (powers.columns - 1) / trend_step + 2;
  float* const levels = trends_.take<float>(powers.columns + trends).data();
  const WeighJob job{
      .powers = powers,
      .weighed = {weighed_.take<float>(rows * powers.columns).data(),
                  static_cast<std::size_t>(powers.columns), powers.rows, powers.columns},
      .cells = cells_.take<CellNoise>(rows * cells).data(),
      .cells_in_row = static_cast<int>(cells),
      .log2_cell = shape.log2_cell,
      .per_difference = static_cast<float>(deviation_per_difference(shape.terms)),
      .column_levels = levels,
      .trends = levels + powers.columns,
      .trends_in_row = trends};
  kernels_->weigh(job);
  return job;
}

void TreeSearch::search(const Plane& weighed, const TreeShape& shape, int first,
                        std::span<PathKey> keys) {
  if (on_cpu_) {
    std::ranges::fill(keys, 0);
  } else {
    queue_->fill({keys.data(), 0, keys.size_bytes()}, 0);
  }
  const int starts = static_cast<int>(keys.size()) * starts_in_group;
  const int piece = starts_at_once(shape, on_cpu_);
  for (int done = 0; done < starts; done += piece) {
    for (int octave = 0; octave < octaves_of(shape); ++octave) {
      search_octave(weighed, shape, first + done, std::min(piece, starts - done),
                    {.keys = &keys[done / starts_in_group],
                     .bar = shape.bar * std::sqrt(static_cast<float>(shape.rows)),
                     .octave = octave});
    }
  }
}

void TreeSearch::search_octave(const Plane& weighed, const TreeShape& shape, int first, int starts,
                               CombineJob last) {
  const int step = octave_step(last.octave);
  const int padded = shape.padded_rows();
  const int lowest = first_shear(shape, last.octave);
  const int begin = -floor_div(-first, step);
  last.key_origin = begin * step - first;
  last.starts = -floor_div(-first - starts, step) - begin;
  if (last.starts == 0) return;
  const auto number_of = [&](double slope) {
    const double shear = std::floor(slope / step);
    return (shear - lowest) * padded + (slope / step - shear) * (padded - 1);
  };
  last.least_path = static_cast<int>(std::floor(number_of(shape.least_slope)));
  last.most_path = static_cast<int>(std::ceil(number_of(shape.most_slope)));

  CombineJob job{.from = weighed, .paths = 1, .radix = full_radix, .origin = begin};
  const auto search_shears = [&](int least, int end) {
    least = std::max(least, static_cast<int>(std::floor(shape.least_slope / step)));
    end = std::min(end, std::max(static_cast<int>(std::ceil(shape.most_slope / step)), lowest + 1));
    job.shears = shape.rows <= full_radix ? end - least : 1;
    for (job.shear = least; job.shear < end; job.shear += job.shears) {
      last.first_path = (job.shear - lowest) * padded;
      run_passes(job, last, shape.rows);
    }
  };
  if (last.octave == 0) {
    search_shears(lowest, max_slope + lowest + max_slope + 1);
    return;
  }
  const int beside = 3 * shape.rows;
  const int columns = last.starts + 2 * beside;
  job.from = {widened_.take<float>(static_cast<std::size_t>(shape.rows) * columns).data(),
              static_cast<std::size_t>(columns), shape.rows, columns};
  job.origin = beside;
  kernels_->widen({weighed, job.from, begin - beside, step});
  search_shears(-3, -1);
  search_shears(1, 3);
}

void TreeSearch::run_passes(CombineJob first, const CombineJob& last, int rows) {
  CombineJob job = first;
  const std::size_t room = sums_floats(rows, last.starts);
  const std::span<float> sums = sums_.take<float>(rows > 256 ? 2 * room : room);
  job.starts = last.starts + rows;
  for (std::size_t offset = 0; job.blocks() > full_radix; offset = room - offset) {
    const int made = static_cast<int>(ceil_div(job.blocks(), full_radix)) * full_radix * job.paths;
    job.to = {&sums[offset], static_cast<std::size_t>(job.starts), made, job.starts};
    kernels_->combine(job);
    job = {job.to, job.paths * full_radix, full_radix, 0, job.starts, 0, 1};
  }
  CombineJob closing = last;
  closing.from = job.from;
  closing.paths = job.paths;
  closing.radix = job.blocks() <= 4 ? 4 : full_radix;
  closing.origin = job.origin;
  closing.shear = job.shear;
  closing.shears = job.shears;
  kernels_->combine(closing);
}

}  // namespace gpudyno::spectrum
