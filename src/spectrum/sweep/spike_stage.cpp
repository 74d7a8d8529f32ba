#include "spectrum/sweep/spike_stage.hpp"

namespace gpudyno::spectrum {
namespace {

/// With the hits that they can become, they take 10 MB.
constexpr std::size_t slots_at_once = std::size_t{1} << 18;
constexpr std::size_t powers_shown_at_once = std::size_t{1} << 20;

}  // namespace

SpikeStage::SpikeStage(Workshop& workshop, std::size_t lane)
    : Stage(workshop, lane, workshop.options.lanes[lane]),
      outbox_(outbox(1, workshop.listener.spikes)) {}

void SpikeStage::advance(const Tape& samples, bool /*last*/) {
  const Stretch fresh{next_row_, rows_in(samples.end()) - next_row_};
  const std::size_t piece =
      std::min(transform_piece(), slots_at_once / setup().options.spikes_per_row);
  if (workshop().listener.rows) {
    for_each_piece(fresh, {0, 1}, std::min(piece, powers_shown_at_once / setup().bins),
                   [&](Stretch rows, Stretch /*rate*/) { show_rows(samples, rows); });
  }
  for_each_piece(fresh, {0, rates().count()}, piece,
                 [&](Stretch rows, Stretch tried) { search(samples, rows, tried); });
  next_row_ = fresh.end();
}

void SpikeStage::show_rows(const Tape& samples, Stretch rows) {
  const Output made{workshop().powers.take<float>(rows.count * setup().bins),
                    workshop().results.take<Spike>(rows.count * setup().options.spikes_per_row)};
  transform(samples, rows, {rates().middle(), 1}, made);
  std::vector<float> spectra;
  workshop().download(spectra, made.spectra);
  workshop().download(spikes_, made.spikes);
  workshop().listener.rows(lane(), rows.first, {spectra, spikes_});
  workshop().tick();
}

void SpikeStage::search(const Tape& samples, Stretch rows, Stretch tried) {
  const std::size_t slots = setup().options.spikes_per_row;
  const auto made = workshop().results.take<Spike>(rows.count * tried.count * slots);
  transform(samples, rows, tried, {.spikes = made});
  workshop().download(spikes_, made);

  const Spike* slot = spikes_.data();
  for (std::uint64_t row = rows.first; row < rows.end(); ++row) {
    for (std::size_t rate = tried.first; rate < tried.end(); ++rate, slot += slots) {
      if (rate == rates().middle() && slot->spoiled() && spoiled_rows_++ == 0)
        first_spoiled_row_ = row;
      for (std::size_t i = 0; i < slots && slot[i].found(); ++i) {
        outbox_.add({row, slot[i].bin, slot[i].power, rates().value(rate)});
      }
    }
  }
  outbox_.deliver(tried.end() == rates().count());
  report_progress(static_cast<double>(rows.end() - 1) +
                  static_cast<double>(tried.end()) / static_cast<double>(rates().count()));
}

void SpikeStage::describe(LaneStatus& status) const {
  status.rates = rates().count();
  status.chirp_step = rates().step();
  status.threshold = setup().options.threshold.value_or(0);
  status.rows = next_row_;
  status.spoiled_rows = spoiled_rows_;
  status.first_spoiled_row = first_spoiled_row_;
}

}  // namespace gpudyno::spectrum
