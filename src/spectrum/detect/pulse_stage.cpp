#include "spectrum/detect/pulse_stage.hpp"

#include <limits>

#include "core/format.hpp"
#include "spectrum/detect/pulse_check.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t most_held_powers = std::size_t{1} << 27;
constexpr std::size_t keys_at_once = std::size_t{1} << 18;
constexpr std::size_t profile_powers_at_once = std::size_t{1} << 22;
constexpr std::uint64_t endless_rows = std::numeric_limits<std::uint64_t>::max();

}  // namespace

PulseStage::PulseStage(StageContext& context, std::size_t lane)
    : SearchStage(context, lane, for_raw_power(context.options.lanes[lane]), true),
      centred_(context.local() && (context.options.chirp != 0 || context.options.chirp_range != 0)),
      periods_(*context.device) {
  const std::size_t length = setup().options.length;
  const std::size_t fitting = std::min(max_segment, most_held_powers / length);
  const std::size_t held = std::max(powers_fit(), samples_fit());
  segment_ = context.options.segment.value_or(std::max(std::min(fitting, held), min_segment));
  if (const auto samples = context.options.most_samples)
    segment_ = segment_within(rows_in(*samples));
  require_option(segment_ <= fitting,
                 formatted("a segment of {} rows is too long for length {}: rows times length can "
                           "be at most {}",
                           segment_, length, most_held_powers));
  require_option(
      segment_ <= held,
      formatted("at length {}, with {} transforms per row and {} rates, a segment can have "
                "at most {} rows, not {}",
                length, setup().options.integrate, rates().count(), held, segment_));
  if (segment_ == 0) return;
  choose_rates(segment_);
  choose_what_to_keep();
}

void PulseStage::describe(LaneStatus& status) const {
  status.segment = segment_;
  status.pulse_rates = segment_ == 0 ? 0 : rates().count();
}

std::size_t PulseStage::powers_fit() const { return centred_ ? 0 : most_held_powers / columns(); }

std::size_t PulseStage::samples_fit() const { return rows_in(most_held_samples); }

/// For a recording of so many rows.
std::size_t PulseStage::segment_within(std::uint64_t rows) const {
  if (rows >= segment_) return segment_;
  return context().options.segment || rows < min_segment ? 0 : rows;
}

void PulseStage::choose_what_to_keep() {
  const bool much_smaller = 2 * columns() <= row_step();
  if (segment_ > powers_fit() || (segment_ <= samples_fit() && !much_smaller)) return;
  history_piece_ =
      std::max<std::size_t>(1, context().budget.cache_bytes / sizeof(float) / columns());
  const auto samples = context().options.most_samples;
  history_.emplace(*context().device, *context().queue, columns() * sizeof(float), segment_,
                   history_piece_, samples ? rows_in(*samples) : endless_rows);
}

void PulseStage::prepare_folds() {
  choose_rates(segment_);
  folds_.emplace(segment_, setup().options.integrate, context().options.pulse_threshold);
  const auto periods = periods_.take<Period>(folds_->periods().size());
  context().copy(periods.data(), folds_->periods().data(), periods.size_bytes());
  job_ = folds_->job();
  job_.periods = periods.data();
  merger_ = merger(segment_, context().listener.pulses);
}

/// The last segment ends on the last row, which may be the latest.
std::uint64_t PulseStage::first_needed_row() const { return rows_ - std::min(rows_, segment_); }

std::uint64_t PulseStage::keep_from() const {
  return (history_ || segment_ == 0 ? rows_ : first_needed_row()) * row_step();
}

std::size_t PulseStage::kept() const { return samples_in(history_ ? 1 : segment_ + 1); }

double PulseStage::cost() const {
  // Each row is in two segments, and a transformed point takes as long as some 30 additions.
  const double folding = 0.9 * static_cast<double>(segment_) / 30;
  return segment_ == 0
             ? 0
             : points_per_sample() * (2 + folding / static_cast<double>(setup().options.integrate));
}

void PulseStage::advance(const SlidingBuffer& samples, bool last) {
  const std::uint64_t rows = rows_in(samples.end());
  while (rows_ < rows) {
    const IndexRange fresh{rows_, history_ ? std::min(rows - rows_, history_piece_) : rows - rows_};
    if (history_) {
      make_powers(samples, fresh, {0, rates().count()},
                  reinterpret_cast<float*>(history_->extend(fresh.count, first_needed_row())));
    }
    rows_ = fresh.end();
    if (segment_ > 0) search_whole_segments(samples);
  }
  if (!last) return;
  segment_ = segment_within(rows_);
  if (segment_ > 0 && searched_rows_ < rows_) search(samples, rows_ - segment_, 1);
}

std::uint64_t PulseStage::origin_of(std::uint64_t first_row) const {
  return centred_ ? first_row * row_step() + samples_in(segment_) / 2 : 0;
}

void PulseStage::make_powers(const SlidingBuffer& samples, IndexRange rows, IndexRange tried,
                             float* powers) {
  for_each_piece(rows, tried, transform_piece(), [&](IndexRange some_rows, IndexRange some_rates) {
    const std::size_t count = some_rows.count * some_rates.count * setup().bins;
    transform(samples, some_rows, drift_about(origin_of(rows.first), some_rows.first, some_rates),
              {.spectra = {powers, count}});
    powers += count;
    context().tick();
  });
}

void PulseStage::search_whole_segments(const SlidingBuffer& samples) {
  const std::size_t stride = segment_ / 2;
  const std::size_t cached_rows = context().budget.cache_bytes / sizeof(float) / columns();
  while (next_start_ + segment_ <= rows_) {
    const std::size_t rows = std::min(rows_ - next_start_, std::max(cached_rows, segment_));
    const std::size_t segments = centred_ ? 1 : (rows - segment_) / stride + 1;
    search(samples, next_start_, segments);
    next_start_ += segments * stride;
  }
}

/// Several segments only if all their rates fit the cache, so that hits come in order.
void PulseStage::search(const SlidingBuffer& samples, std::uint64_t first_row,
                        std::size_t segments) {
  if (!folds_) prepare_folds();
  const WorkBudget& budget = context().budget;
  const std::size_t bins = setup().bins;
  const IndexRange rows{first_row, (segments - 1) * job_.stride + segment_};
  const std::size_t rates_at_once =
      history_ ? rates().count() : budget.cache_bytes / sizeof(float) / (rows.count * bins);
  const std::size_t piece =
      std::min(keys_at_once, budget.additions / (job_.period_count * segment_));
  std::size_t done = 0;

  for_each_piece({0, 1}, {0, rates().count()}, rates_at_once, [&](IndexRange, IndexRange tried) {
    FoldJob job = job_;
    job.pitch = tried.count * bins;
    float* powers = history_ ? reinterpret_cast<float*>(history_->at(first_row))
                             : context().powers.take<float>(rows.count * job.pitch).data();
    if (!history_) make_powers(samples, rows, tried, powers);
    for_each_piece({0, segments}, {0, job.pitch}, piece, [&](IndexRange some, IndexRange across) {
      job.power = powers + some.first * job.stride * job.pitch + across.first;
      job.segments = static_cast<unsigned>(some.count);
      job.columns = static_cast<unsigned>(across.count);
      job.keys = context().results.take<FoldKey>(some.count * across.count).data();
      context().kernels->fold(job);
      context().download(keys_, std::span(job.keys, some.count * across.count));
      const auto take = context().local() ? &PulseStage::check_again : &PulseStage::collect;
      (this->*take)(job, first_row + some.first * job.stride, tried.first * bins + across.first);
      delivering_ = true;
      merger_->deliver(tried.first * bins + across.end() == columns());
      delivering_ = false;
      done += some.count * across.count;
      const double share = static_cast<double>(done) / static_cast<double>(segments * columns());
      report_progress(static_cast<double>(searched_rows_) +
                      share * static_cast<double>(rows.end() - searched_rows_));
    });
  });
  searched_rows_ = rows.end();
}

std::vector<double> PulseStage::column_sums(const float* powers, std::size_t columns,
                                            std::size_t pitch) {
  std::vector<double> sums(columns);
  std::vector<float> row;
  for (std::size_t i = 0; i < segment_; ++i) {
    context().download(row, std::span(powers + i * pitch, columns));
    std::ranges::transform(sums, row, sums.begin(), std::plus());
  }
  return sums;
}

void PulseStage::collect(const FoldJob& job, std::uint64_t first_row, std::size_t first_column) {
  for (std::size_t segment = 0; segment < job.segments; ++segment) {
    const std::size_t start = segment * job.stride;
    std::vector<double> sums;
    for (std::size_t i = 0; i < job.columns; ++i) {
      const FoldKey key = keys_[segment * job.columns + i];
      if (key == 0) continue;
      Hit hit = folds_->pulse(key);
      hit.row = first_row + start;
      hit.bin = static_cast<std::uint32_t>((first_column + i) % setup().bins);
      hit.chirp = rates().value((first_column + i) / setup().bins);
      if (setup().searched[hit.bin] == 0) continue;
      if (merger_->merges() && sums.empty())
        sums = column_sums(job.power + start * job.pitch, job.columns, job.pitch);
      merger_->add(hit, sums.empty() ? 1 : sums[i] / static_cast<double>(segment_));
    }
  }
}

/// The job's columns may begin and end within a rate's, which are all there all the same.
void PulseStage::check_again(const FoldJob& job, std::uint64_t first_row,
                             std::size_t first_column) {
  const std::size_t bins = setup().bins;
  const std::size_t end_column = first_column + job.columns;
  std::vector<float> downloaded;
  for (std::size_t segment = 0; segment < job.segments; ++segment) {
    for (std::size_t rate = first_column / bins; rate * bins < end_column; ++rate) {
      std::vector<std::uint32_t> folded;
      for (std::size_t i = std::max(rate * bins, first_column);
           i < std::min((rate + 1) * bins, end_column); ++i) {
        if (keys_[segment * job.columns + i - first_column] != 0 &&
            setup().searched[i - rate * bins] != 0)
          folded.push_back(static_cast<std::uint32_t>(i - rate * bins));
      }
      if (folded.empty()) continue;
      const float* powers =
          job.power + segment * job.stride * job.pitch + rate * bins - first_column;
      if (!context().device->spec().is_cpu()) {
        downloaded.resize(segment_ * bins);
        context().kernels->read_columns(downloaded.data(), powers, job.pitch, bins, segment_);
        powers = downloaded.data();
      }
      PulseCheck check(setup(), *folds_, powers, downloaded.empty() ? job.pitch : bins);
      for (Hit hit : check.pulses(folded, context().threads)) {
        hit.row = first_row + segment * job.stride;
        hit.chirp = rates().value(rate);
        merger_->add(hit, check.mean_of(hit.bin));
      }
      context().tick();
    }
  }
}

std::vector<float> PulseStage::profile(const SlidingBuffer& samples, const Hit& pulse) {
  const std::size_t bins = setup().bins;
  const std::size_t rate = rates().number(pulse.chirp);
  const bool held = pulse.row + segment_ > searched_rows_ && pulse.row + segment_ <= rows_;
  require_option(delivering_ && held && pulse.bin < bins && rate < rates().count(),
                 "a pulse has a profile only while the listener is being told of it");
  SweepKernels& kernels = *context().kernels;
  std::vector<float> series(segment_);
  if (history_) {
    const auto* row = reinterpret_cast<const float*>(history_->at(pulse.row));
    kernels.read_columns(series.data(), row + rate * bins + pulse.bin, columns(), 1, segment_);
  } else {
    // A merged pulse's powers are gone, and the ones being folded must stay.
    const std::size_t piece = std::min(transform_piece(), profile_powers_at_once / bins);
    for_each_piece({pulse.row, segment_}, {rate, 1}, piece, [&](IndexRange rows, IndexRange one) {
      const auto powers = context().results.take<float>(rows.count * bins);
      transform(samples, rows, drift_about(origin_of(pulse.row), rows.first, one),
                {.spectra = powers});
      kernels.read_columns(&series[rows.first - pulse.row], &powers[pulse.bin], bins, 1,
                           rows.count);
    });
  }
  return folds_->profile(series, pulse.period_rows);
}

}  // namespace gpudyno::spectrum
