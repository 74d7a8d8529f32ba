#include "spectrum/fft/cuda/pipeline.hpp"

#include <algorithm>

namespace gpudyno::spectrum::cuda {
namespace {

constexpr std::size_t parts_floats = std::size_t{1} << 24;
static_assert(max_length <= parts_floats && max_length / finish_tile <= max_tiles);

}  // namespace

RowPipeline::RowPipeline(const Setup& setup)
    : setup_(&setup),
      transform_(setup.fused() ? make_fused_transform(setup) : make_library_transform(setup)),
      limits_(transform_->limits()),
      grouping_(setup.options.integrate, limits_.group),
      capacity_(
          direct() ? 1 : std::min({limits_.parts, max_tiles, parts_floats / setup.options.length})),
      parts_(capacity_ * setup.options.length),
      window_(setup.window),
      searched_(std::vector<std::uint8_t>(setup.searched.begin(), setup.searched.end())),
      tile_leaders_(max_tiles * setup.options.spikes_per_row),
      tile_sums_(max_tiles),
      tile_peaks_(max_tiles) {}

std::size_t RowPipeline::row_tiles() const { return ceil_div(setup_->options.length, finish_tile); }

std::size_t RowPipeline::max_rows() const {
  return direct() ? limits_.parts : std::min(capacity_ / grouping_.parts, max_tiles / row_tiles());
}

SampleSource RowPipeline::source(const std::byte* samples) const {
  SampleSource made = source_of(setup_->layout, samples, setup_->hop);
  made.window = window_.data();
  made.integrate = static_cast<unsigned>(setup_->options.integrate);
  return made;
}

Sink RowPipeline::sink(const Output& output, const Screen& screen) const {
  const Options& options = setup_->options;
  return {.spectra = output.spectra.empty() ? nullptr : output.spectra.data(),
          .length = static_cast<unsigned>(options.length),
          .bins = static_cast<unsigned>(setup_->bins),
          .gain = setup_->gain,
          .interior_gain = setup_->interior_gain,
          .real = is_real(options.format),
          .decibels = options.decibels,
          .shift = options.shift,
          .spikes = output.spikes.empty() ? nullptr : output.spikes.data(),
          .slots = static_cast<unsigned>(options.spikes_per_row),
          .threshold = setup_->threshold,
          .tile_leaders = tile_leaders_.data(),
          .tile_sums = tile_sums_.data(),
          .screen = screen,
          .tile_peaks = tile_peaks_.data()};
}

Sink RowPipeline::parts_sink() const {
  const auto length = static_cast<unsigned>(setup_->options.length);
  return {
      .spectra = parts_.data(), .length = length, .bins = length, .gain = 1, .interior_gain = 1};
}

void RowPipeline::add_parts(std::size_t rows, unsigned count, FinishJob job,
                            cudaStream_t stream) const {
  const unsigned length = job.sink.length;
  Parts parts{parts_.data(), length, static_cast<unsigned>(rows), count, length, count * length};
  // finish_rows takes a row's parts one after another, which for many would leave the GPU idle.
  while (parts.count > 4) {
    const auto runs = static_cast<unsigned>(ceil_div(parts.count, fold_factor));
    launch_flat(fold_parts_kernel(), rows * runs * length, parts, stream);
    parts.count = runs;
    parts.pitch *= fold_factor;
  }
  job.parts = parts;
  job.searched = searched_.data();
  launch_flat(finish_rows_kernel(), 32 * row_tiles() * rows, job, stream);
  merge_rows({job.sink, parts.rows, static_cast<unsigned>(row_tiles())}, stream);
}

void RowPipeline::run(const SampleSource& source, std::size_t rows, const Output& output,
                      cudaStream_t stream, const Screen& screen) {
  transform_->run(source, rows, grouping_, direct() ? sink(output, screen) : parts_sink(), stream);
  if (!direct()) add_parts(rows, grouping_.parts, {.sink = sink(output, screen)}, stream);
}

void RowPipeline::add(const SampleSource& source, std::size_t transforms, double* carry,
                      cudaStream_t stream) {
  const Grouping grouping(transforms, limits_.group);
  transform_->run(source, 1, grouping, parts_sink(), stream);
  add_parts(1, grouping.parts, {.carry = carry, .keep = true, .sink = sink({}, {})}, stream);
}

void RowPipeline::finish(double* carry, const Output& output, cudaStream_t stream,
                         const Screen& screen) {
  add_parts(1, 0, {.carry = carry, .keep = false, .sink = sink(output, screen)}, stream);
}

}  // namespace gpudyno::spectrum::cuda
