#include "spectrum/detect/stage.hpp"

#include <utility>

#include "core/format.hpp"

namespace gpudyno::spectrum {
namespace {

Setup setup_for_sweep(const Options& options, bool whitened) {
  Setup setup(options);
  setup.resident = true;
  if (whitened) setup.layout = {Format::cf32, false};
  const std::size_t row = setup.extent(options.integrate);
  require_option(row <= most_held_samples,
                 formatted("a row of {} transforms of length {} spans {} samples, and with "
                           "whitening, a chirp or pulses the limit is {}",
                           options.integrate, options.length, row, most_held_samples));
  return setup;
}

}  // namespace

std::unique_ptr<Backend> make_backend(const Options& options, Stream stream) {
  const std::optional<int> ordinal = gpu_ordinal(options.device);
  return ordinal ? make_cuda_backend(*ordinal, stream) : make_cpu_backend(options.threads);
}

StageContext::StageContext(SweepOptions wanted, SweepListener listening, Stream stream)
    : options(std::move(wanted)),
      listener(std::move(listening)),
      backend(make_backend(options.lanes.at(0), stream)),
      budget(backend->budget()),
      powers(*backend),
      results(*backend) {}

void for_each_piece(IndexRange outer, IndexRange inner, std::size_t most,
                    const std::function<void(IndexRange, IndexRange)>& body) {
  const std::size_t inner_step = std::clamp<std::size_t>(most, 1, inner.count);
  const std::size_t outer_step = std::max<std::size_t>(most / inner.count, 1);
  for (std::uint64_t i = outer.first; i < outer.end(); i += outer_step) {
    for (std::uint64_t j = inner.first; j < inner.end(); j += inner_step) {
      body({i, std::min(outer_step, outer.end() - i)}, {j, std::min(inner_step, inner.end() - j)});
    }
  }
}

SearchStage::SearchStage(StageContext& context, std::size_t lane, const Options& options)
    : context_(context),
      lane_(lane),
      setup_(setup_for_sweep(options, context.options.whiten)),
      rates_(context.options, options),
      engine_(make_engine(setup_)) {}

std::uint64_t SearchStage::rows_in(std::uint64_t samples) const {
  return setup_.transforms(samples) / setup_.options.integrate;
}

std::size_t SearchStage::samples_in(std::size_t rows) const {
  return setup_.extent(rows * setup_.options.integrate);
}

double SearchStage::points_per_sample() const {
  return static_cast<double>(rates_.count() * setup_.options.length) /
         static_cast<double>(setup_.hop);
}

std::size_t SearchStage::transform_piece() const {
  return context_.budget.points / (setup_.options.length * setup_.options.integrate);
}

HitMerger SearchStage::merger(
    std::size_t rows, const std::function<void(std::size_t, std::span<const Hit>)>& to) const {
  const Options& options = setup_.options;
  std::optional<Smear> smear;
  if (context_.options.merge && rates_.count() > 1) {
    smear = Smear{.length = options.length,
                  .bin_width = options.sample_rate / static_cast<double>(options.length),
                  .row_seconds = static_cast<double>(row_step()) / options.sample_rate,
                  .hit_seconds = static_cast<double>(samples_in(rows)) / options.sample_rate,
                  .hit_rows = rows,
                  .chirp_step = rates_.step(),
                  .spike_level = default_threshold(options.integrate)};
  }
  return {smear, [&to, lane = lane_](std::span<const Hit> hits) {
            if (to) to(lane, hits);
          }};
}

void SearchStage::transform(const SlidingBuffer& samples, IndexRange rows, IndexRange rates,
                            const Output& output) {
  const std::uint64_t first = rows.first * row_step();
  engine_->sweep(samples.at(first), rows.count, rates_.drift(rates.first, rates.count, first),
                 output, context_.backend->stream());
}

void SearchStage::report_progress(double rows_done) {
  rows_done_ = std::max(rows_done_, rows_done);
  context_.tick();
}

}  // namespace gpudyno::spectrum
