#include "spectrum/detect/local_stage.hpp"

#include <omp.h>

#include <limits>

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t screened_at_once = std::size_t{1} << 18;
constexpr std::size_t powers_examined_at_once = std::size_t{1} << 22;
constexpr std::size_t powers_worth_threads = 16384;
/// Transforming a row by itself takes about as long as so many among their neighbours.
constexpr std::size_t lone_row_cost = 16;

}  // namespace

LocalStage::LocalStage(StageContext& context, std::size_t lane)
    : SearchStage(context, lane, for_local_detector(context.options.lanes[lane]), false),
      noise_(setup(), *context.device, *context.queue, *context.kernels),
      searches_(context.threads, RowSearch(setup(), noise_.law())),
      merger_(merger(1, context.listener.spikes)),
      most_in_row_(context.options.most_spikes.value_or(std::numeric_limits<std::size_t>::max())) {
  const std::size_t slots = context.options.lanes[lane].spikes_per_row;
  require_between("the number of spikes a row", slots, 1, max_spikes_per_row);
  if (slots > 1) most_in_row_ = std::min(most_in_row_, slots);
}

std::uint64_t LocalStage::keep_from() const {
  if (piecewise()) return first_sample_to_add();
  return (counts_.rows - std::min(counts_.rows, noise_.windows().pilot_rows())) * row_step();
}

std::size_t LocalStage::kept() const {
  return piecewise() ? samples_in_piece() : samples_in(noise_.windows().pilot_rows() + 1);
}

std::size_t LocalStage::examined_piece() const {
  return std::min(transform_piece(), powers_examined_at_once / setup().bins);
}

Drift LocalStage::about_middles(IndexRange tried) const {
  Drift drift =
      rates().drift(tried.first, tried.count, -static_cast<std::int64_t>(samples_in(1) / 2));
  drift.restarts = true;
  return drift;
}

void LocalStage::advance(const SlidingBuffer& samples, bool last) {
  if (piecewise()) {
    add_pieces(samples, [&](std::uint64_t row, const Output& made) { search_long_row(row, made); });
    return;
  }
  const NoiseWindows windows = noise_.windows();
  const std::uint64_t rows = rows_in(samples.end());
  if (rows < windows.pilot_rows() && !last) return;
  while (counts_.rows < rows) {
    if (windows.of(counts_.rows) == estimated_windows_) estimate(samples, rows);
    const std::uint64_t estimated =
        windows.first_pilot_row(estimated_windows_) + windows.pilot_rows();
    const IndexRange fresh{counts_.rows, std::min(rows, estimated) - counts_.rows};
    for_each_piece(fresh, {0, rates().count()},
                   crowded_ ? examined_piece() : std::min(transform_piece(), screened_at_once),
                   [&](IndexRange some, IndexRange tried) { search(samples, some, tried); });
  }
}

void LocalStage::estimate(const SlidingBuffer& samples, std::uint64_t rows) {
  const NoiseWindows windows = noise_.windows();
  const std::uint64_t first = estimated_windows_;
  const std::size_t count = std::min(windows.of(rows - 1) + 1 - first, noise_.most_windows());
  noise_.from_samples(engine(), samples.at(windows.first_pilot_row(first) * row_step()), first,
                      count, std::min(rows, windows.pilot_rows()));
  estimated_windows_ += count;
  fetch_estimate();
}

void LocalStage::fetch_estimate() {
  const NoiseJob& job = noise_.job();
  context().download(shapes_, std::span(job.weights, std::size_t{2} * job.windows * job.pitch));
  std::vector<float> dc(std::size_t{job.windows} * job.rows);
  context().kernels->read_columns(dc.data(), job.powers, job.bins, 1, dc.size());
  for (std::size_t window = 0; window < job.windows; ++window) {
    const float weight = shapes_[window * job.pitch];
    const auto pilot = std::span(dc).subspan(window * job.rows, job.rows);
    std::ranges::replace_if(pilot, [](float power) { return !std::isfinite(power); }, 0.0F);
    const auto middle = pilot.begin() + job.rows / 2;
    std::ranges::nth_element(pilot, middle);
    if (weight != unknown_weight && *middle * weight > noise_.law().threshold(0))
      counts_.dc_power = std::max<double>(counts_.dc_power, double{*middle} * weight);
  }
}

/// A row that long is its own pilot.
void LocalStage::search_long_row(std::uint64_t row, const Output& made) {
  context().download(screened_, made.spikes);
  unsettled_.clear();
  if (!screened_[0].spoiled()) {
    noise_.from_powers(made.spectra.data(), 1, 1);
    fetch_estimate();
    unsettled_.push_back({0, 0});
    look_again({0, 1}, {0, 1}, made.spectra);
  }
  report({row, 1}, {0, 1}, screened_);
}

void LocalStage::search(const SlidingBuffer& samples, IndexRange rows, IndexRange tried) {
  const std::size_t items = rows.count * tried.count;
  const bool with_powers = crowded_ && items <= std::max<std::size_t>(examined_piece(), 1);
  const Output made{context().powers.take<float>(with_powers ? items * setup().bins : 0),
                    context().results.take<Spike>(items)};
  transform(samples, rows, about_middles(tried), made, noise_.screen(rows.first, tried.count));
  context().download(screened_, made.spikes);

  // A lone bin beside DC or an excluded band may be the tip of what lies there.
  std::size_t open = 0;
  for (Spike& spike : screened_) {
    if (!spike.found()) continue;
    if (spike.bin < unsettled && searches_[0].near_unsearched(static_cast<int>(spike.bin), 2))
      spike.bin |= unsettled;
    open += spike.bin >= unsettled ? 1 : 0;
  }
  crowded_ = lone_row_cost * open > items;

  std::span<const Spike> rest = screened_;
  for_each_piece(rows, tried, examined_piece(), [&](IndexRange some, IndexRange some_rates) {
    const std::size_t count = some.count * some_rates.count;
    settle(samples, some, some_rates, rest.first(count), made.spectra);
    report(some, some_rates, rest.first(count));
    rest = rest.subspan(count);
  });
}

/// `powers` is empty unless the screen has written them.
void LocalStage::settle(const SlidingBuffer& samples, IndexRange rows, IndexRange tried,
                        std::span<const Spike> screened, std::span<const float> powers) {
  unsettled_.clear();
  for (std::size_t item = 0; item < screened.size(); ++item) {
    if (screened[item].bin >= unsettled) unsettled_.push_back({item, item});
  }
  if (unsettled_.empty()) return;
  const std::size_t bins = setup().bins;
  if (powers.empty() && lone_row_cost * unsettled_.size() > screened.size()) {
    const auto all = context().powers.take<float>(screened.size() * bins);
    transform(samples, rows, about_middles(tried), {.spectra = all});
    powers = all;
  } else if (powers.empty()) {
    const auto some = context().powers.take<float>(unsettled_.size() * bins);
    for (std::size_t place = 0; place < unsettled_.size(); ++place) {
      const std::size_t item = unsettled_[place].item;
      unsettled_[place].place = place;
      transform(samples, {rows.first + item / tried.count, 1},
                about_middles({tried.first + item % tried.count, 1}),
                {.spectra = some.subspan(place * bins, bins)});
    }
    powers = some;
  }
  look_again(rows, tried, powers);
}

void LocalStage::look_again(IndexRange rows, IndexRange tried, std::span<const float> powers) {
  powers = context().on_host(powers);
  const NoiseJob& job = noise_.job();
  const std::size_t bins = setup().bins;
  const Smear smear = smear_of(1);
  const bool shared = unsettled_.size() > 1 && unsettled_.size() * bins > powers_worth_threads;
#pragma omp parallel for schedule(guided) num_threads(searches_.size()) if (shared)
  for (Unsettled& one : unsettled_) {
    const std::uint64_t window = noise_.windows().of(rows.first + one.item / tried.count);
    const float* weights = &shapes_[(window - noise_.first_window()) * job.pitch];
    one.spikes = searches_[omp_get_thread_num()].spikes(
        powers.subspan(one.place * bins, bins),
        {weights, weights + std::size_t{job.windows} * job.pitch},
        smear.bins_crossed(rates().value(tried.first + one.item % tried.count)));
  }
}

void LocalStage::report(IndexRange rows, IndexRange tried, std::span<const Spike> screened) {
  auto examined = unsettled_.begin();
  std::size_t item = 0;
  for (std::uint64_t row = rows.first; row < rows.end(); ++row) {
    for (std::size_t rate = tried.first; rate < tried.end(); ++rate, ++item) {
      if (rate == rates().middle() && screened[item].spoiled() && counts_.spoiled_rows++ == 0)
        counts_.first_spoiled_row = row;
      std::span<const Spike> spikes = screened.subspan(item, screened[item].found() ? 1 : 0);
      if (examined != unsettled_.end() && examined->item == item) spikes = examined++->spikes;
      const std::size_t taken = std::min(spikes.size(), most_in_row_);
      counts_.dropped_spikes += spikes.size() - taken;
      for (const Spike& spike : spikes.first(taken))
        merger_.add({row, spike.bin, spike.power, rates().value(rate)});
    }
  }
  if (tried.end() == rates().count()) counts_.rows = rows.end();
  merger_.deliver(tried.end() == rates().count());
  report_progress(static_cast<double>(rows.end() - 1) +
                  static_cast<double>(tried.end()) / static_cast<double>(rates().count()));
}

void LocalStage::describe(LaneStatus& status) const {
  status = counts_;
  status.rates = rates().count();
  status.chirp_step = rates().step();
  status.threshold = setup().options.threshold.value_or(0);
  status.false_spikes = noise_.law().chance() * static_cast<double>(counts_.rows) *
                        static_cast<double>(rates().count()) *
                        static_cast<double>(std::ranges::count(setup().searched, 1.0F));
}

}  // namespace gpudyno::spectrum
