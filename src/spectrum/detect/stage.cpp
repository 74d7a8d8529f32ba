#include "spectrum/detect/stage.hpp"

#include <omp.h>

#include <utility>

#include "core/format.hpp"
#include "device/cuda/cuda.hpp"
#include "device/devices.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t points_in_held_row = std::size_t{1} << 21;
/// The same for every input and device, as sums are rounded piece by piece.
constexpr std::size_t points_in_piece = std::size_t{1} << 22;

Setup setup_for_sweep(const Options& options, const SweepOptions& sweep, bool whitened) {
  Setup setup(options);
  setup.resident = true;
  setup.drifts = sweep.chirp_range > 0;
  if (whitened) setup.layout = {Format::cf32, false};
  return setup;
}

/// Skips discovery, which takes longer than a short search.
std::unique_ptr<Device> open_for_sweep(const std::string& id, int threads) {
  const std::optional<int> ordinal = gpu_ordinal(id);
  if (ordinal) require_gpu(*ordinal);
  Spec spec{.id = ordinal ? formatted("cuda:{}", *ordinal) : "cpu"};
  spec.threads = threads;
  return open_device(spec);
}

}  // namespace

StageContext::StageContext(SweepOptions wanted, SweepListener listening, Stream stream)
    : options(std::move(wanted)),
      listener(std::move(listening)),
      threads(options.lanes.at(0).threads > 0 ? options.lanes[0].threads : omp_get_max_threads()),
      device(open_for_sweep(options.lanes[0].device, threads)),
      queue(device->spec().is_cpu() ? device->make_queue() : borrow_cuda_stream(*device, stream)),
      kernels(make_kernels(*device, *queue)),
      budget(kernels->budget()),
      powers(*device),
      results(*device),
      downloads(*device, true) {}

void StageContext::copy(void* to, const void* from, std::size_t bytes) const {
  queue->copy({to, 0, bytes}, {const_cast<void*>(from), 0, bytes});
  queue->finish();
}

std::span<const float> StageContext::on_host(std::span<const float> values) {
  if (device->spec().is_cpu()) return values;
  const auto pinned = downloads.take<float>(values.size());
  copy(pinned.data(), values.data(), values.size_bytes());
  return pinned;
}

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

SearchStage::SearchStage(StageContext& context, std::size_t lane, const Options& options,
                         bool whitened)
    : context_(context),
      lane_(lane),
      whitened_(whitened && context.options.whiten),
      setup_(setup_for_sweep(options, context.options, whitened_)),
      rates_(context.options, options),
      piecewise_(context.local() && rates_.only_zero() && options.integrate > 1 &&
                 options.integrate * options.length > points_in_held_row) {
  require_option(samples_in(1) <= most_held_samples || (piecewise_ && !context.options.pulses),
                 formatted("a row of {} transforms of length {} spans {} samples, and with {}a "
                           "chirp or pulses the limit is {}",
                           options.integrate, options.length, samples_in(1),
                           context.local() ? "" : "whitening, ", most_held_samples));
  engine_ = make_engine(setup_);
}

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

Smear SearchStage::smear_of(std::size_t rows) const {
  return {setup_.options, context_.options.detector, rows, rates_.step()};
}

HitMerger SearchStage::merger(
    std::size_t rows, const std::function<void(std::size_t, std::span<const Hit>)>& to) const {
  std::optional<Smear> smear;
  if (context_.options.merge && rates_.count() > 1) smear = smear_of(rows);
  return {smear, [&to, lane = lane_](std::span<const Hit> hits) {
            if (to) to(lane, hits);
          }};
}

Drift SearchStage::drift_about(std::uint64_t origin, std::uint64_t first_row,
                               IndexRange tried) const {
  return rates_.drift(tried.first, tried.count,
                      static_cast<std::int64_t>(first_row * row_step() - origin));
}

void SearchStage::transform(const SlidingBuffer& samples, IndexRange rows, const Drift& drift,
                            const Output& output, const Screen& screen) {
  engine_->sweep(samples.at(rows.first * row_step()), rows.count, drift, screen, output,
                 context_.queue->native());
}

std::size_t SearchStage::transforms_in_piece() const {
  return std::max<std::size_t>(points_in_piece / setup_.options.length, 1);
}

void SearchStage::add_pieces(const SlidingBuffer& samples,
                             const std::function<void(std::uint64_t, const Output&)>& finished) {
  const std::size_t integrate = setup_.options.integrate;
  while (true) {
    const std::size_t count = std::min(transforms_in_piece(), integrate - added_ % integrate);
    if (first_sample_to_add() + setup_.extent(count) > samples.end()) return;
    engine_->add(samples.at(first_sample_to_add()), count, engine_->open_row(),
                 context_.queue->native());
    added_ += count;
    if (added_ % integrate == 0) {
      const Output made{context_.powers.take<float>(setup_.bins),
                        context_.results.take<Spike>(setup_.options.spikes_per_row)};
      engine_->finish(engine_->open_row(), made, context_.queue->native());
      finished(added_ / integrate - 1, made);
    }
    context_.queue->finish();
    report_progress(static_cast<double>(added_) / static_cast<double>(integrate));
  }
}

void SearchStage::report_progress(double rows_done) {
  rows_done_ = std::max(rows_done_, rows_done);
  context_.tick();
}

}  // namespace gpudyno::spectrum
