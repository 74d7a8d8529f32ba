#include "spectrum/detect/spike_stage.hpp"

namespace gpudyno::spectrum {
namespace {

/// With the hits that they can become, they take 10 MB.
constexpr std::size_t slots_at_once = std::size_t{1} << 18;
constexpr std::size_t powers_shown_at_once = std::size_t{1} << 20;

}  // namespace

SpikeStage::SpikeStage(StageContext& context, std::size_t lane)
    : SearchStage(context, lane, context.options.lanes[lane], true),
      merger_(merger(1, context.listener.spikes)) {}

void SpikeStage::advance(const SlidingBuffer& samples, bool /*last*/) {
  if (piecewise()) {
    add_pieces(samples, [&](std::uint64_t row, const Output& made) { show(row, made); });
    return;
  }
  const IndexRange fresh{next_row_, rows_in(samples.end()) - next_row_};
  const std::size_t piece =
      std::min(transform_piece(), slots_at_once / setup().options.spikes_per_row);
  if (context().listener.rows) {
    for_each_piece(fresh, {0, 1}, std::min(piece, powers_shown_at_once / setup().bins),
                   [&](IndexRange rows, IndexRange /*rate*/) { show_rows(samples, rows); });
  }
  if (!context().local()) {
    for_each_piece(fresh, {0, rates().count()}, piece,
                   [&](IndexRange rows, IndexRange tried) { search(samples, rows, tried); });
  }
  next_row_ = fresh.end();
}

void SpikeStage::show_rows(const SlidingBuffer& samples, IndexRange rows) {
  const Output made{context().powers.take<float>(rows.count * setup().bins),
                    context().results.take<Spike>(rows.count * setup().options.spikes_per_row)};
  transform(samples, rows, drift_about(0, rows.first, {rates().middle(), 1}), made);
  show(rows.first, made);
}

void SpikeStage::show(std::uint64_t first_row, const Output& made) {
  std::vector<float> spectra;
  context().download(spectra, made.spectra);
  context().download(spikes_, made.spikes);
  context().listener.rows(lane(), first_row, {spectra, spikes_});
  context().tick();
}

void SpikeStage::search(const SlidingBuffer& samples, IndexRange rows, IndexRange tried) {
  const std::size_t slots = setup().options.spikes_per_row;
  const auto made = context().results.take<Spike>(rows.count * tried.count * slots);
  transform(samples, rows, drift_about(0, rows.first, tried), {.spikes = made});
  context().download(spikes_, made);

  const Spike* slot = spikes_.data();
  for (std::uint64_t row = rows.first; row < rows.end(); ++row) {
    for (std::size_t rate = tried.first; rate < tried.end(); ++rate, slot += slots) {
      if (rate == rates().middle() && slot->spoiled() && spoiled_rows_++ == 0)
        first_spoiled_row_ = row;
      for (std::size_t i = 0; i < slots && slot[i].found(); ++i) {
        merger_.add({row, slot[i].bin, slot[i].power, rates().value(rate)});
      }
    }
  }
  if (tried.end() == rates().count()) next_row_ = rows.end();
  merger_.deliver(tried.end() == rates().count());
  report_progress(static_cast<double>(rows.end() - 1) +
                  static_cast<double>(tried.end()) / static_cast<double>(rates().count()));
}

void SpikeStage::describe(LaneStatus& status) const {
  if (context().local()) return;
  status.rates = rates().count();
  status.chirp_step = rates().step();
  status.threshold = setup().options.threshold.value_or(0);
  status.rows = next_row_;
  status.spoiled_rows = spoiled_rows_;
  status.first_spoiled_row = first_spoiled_row_;
}

}  // namespace gpudyno::spectrum
