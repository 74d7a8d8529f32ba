#include "spectrum/stream/blocks.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/units.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t longest_held_row = std::size_t{1} << 21;
/// The same for every input and device, as sums are rounded block by block.
constexpr std::size_t piecewise_block = std::size_t{1} << 22;
constexpr std::size_t block_output_bytes = 8 * MiB;
/// The rows of all channels wait for one another.
constexpr std::size_t band_output_bytes = 256 * MiB;
/// Transforms times their length. Keeps Ctrl-C prompt when the overlap is nearly the length.
constexpr double block_points = 1 << 24;
/// A spike's slot, and its line of text.
constexpr std::size_t bytes_per_spike = 128;

}  // namespace

BlockLane::BlockLane(const StreamLane& lane, bool with_spikes)
    : piecewise(lane.integrate > 1 &&
                lane.setup.options.integrate * lane.setup.options.length > longest_held_row),
      step(lane.hop * (piecewise ? 1 : lane.integrate)),
      extent(step - lane.hop + lane.setup.options.length),
      points(lane.setup.options.length * lane.inputs * (piecewise ? 1 : lane.integrate)),
      bins(lane.setup.bins),
      spike_slots(with_spikes ? lane.setup.options.spikes_per_row : 0),
      inputs(lane.inputs),
      row_step(lane.hop * lane.integrate) {}

Blocks::Blocks(std::vector<BlockLane> lanes, std::size_t wanted, bool with_spectra,
               std::size_t channels)
    : lanes_(std::move(lanes)) {
  const auto [shortest, longest] = std::ranges::minmax(lanes_, {}, &BlockLane::step);
  if (std::ranges::any_of(lanes_, &BlockLane::piecewise)) wanted = piecewise_block / longest.inputs;
  size_ = std::max(wanted, longest.step);

  double output_per_sample = 0;
  double points_per_sample = 0;
  for (const BlockLane& lane : lanes_) {
    const auto step = static_cast<double>(lane.step);
    const std::size_t row =
        (with_spectra ? lane.bins * sizeof(float) : 0) + lane.spike_slots * bytes_per_spike;
    if (!lane.piecewise) output_per_sample += static_cast<double>(row) / step;
    points_per_sample += static_cast<double>(lane.points) / step;
  }
  const auto room = static_cast<double>(std::min(block_output_bytes, band_output_bytes / channels));
  const double most = 1 / std::max(output_per_sample / room, points_per_sample / block_points);
  size_ = std::max(shortest.step, std::min(size_, static_cast<std::size_t>(most)));
  // With rows that do not overlap, no sample is then read twice.
  if (size_ >= longest.step) size_ = round_down(size_, longest.step);
}

std::size_t Blocks::capacity() const {
  std::size_t beyond = 0;
  for (const BlockLane& lane : lanes_) {
    beyond = std::max(beyond, lane.extent - (size_ % lane.step == 0 ? lane.step : 1));
  }
  return size_ + beyond;
}

std::size_t Blocks::samples_read(std::uint64_t block) const {
  std::size_t end = size_;
  for (const BlockLane& lane : lanes_) {
    const Share all = share(lane, block, std::numeric_limits<std::size_t>::max());
    end = std::max(end, all.offset + all.samples);
  }
  return end;
}

std::size_t Blocks::most_rows(const BlockLane& lane) const {
  return ceil_div(size_, lane.row_step);
}

Share Blocks::share(const BlockLane& lane, std::uint64_t block, std::size_t samples) const {
  const std::uint64_t first = ceil_div(block * size_, lane.step);
  const std::uint64_t end = ceil_div((block + 1) * size_, lane.step);
  const std::size_t offset = first * lane.step - block * size_;
  if (first == end || samples < offset + lane.extent) return {.first_unit = first};
  const std::size_t units = std::min(end - first, (samples - offset - lane.extent) / lane.step + 1);
  return {first, units, offset, (units - 1) * lane.step + lane.extent};
}

}  // namespace gpudyno::spectrum
