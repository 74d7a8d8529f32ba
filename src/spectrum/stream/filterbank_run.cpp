#include "spectrum/stream/filterbank_run.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "spectrum/stream/ring.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t floats_in_piece = std::size_t{1} << 20;

void refuse_transform_options(const Request& request, const Filterbank& file) {
  const Options& options = request.options;
  const RecordingChoice& source = request.source;
  const std::initializer_list<std::pair<const char*, bool>> given{
      {"--length", !request.lengths.empty()},
      {"--integrate", request.integrations != std::vector<std::size_t>{1}},
      {"--window", options.window != Window::none},
      {"--overlap", options.overlap > 0 || request.overlap_share},
      {"--scale", options.scale != Scale::raw},
      {"--db", options.decibels},
      {"--swap-iq", options.swap_iq},
      {"--format", !source.format.empty()},
      {"--rate", source.rate.has_value()},
      {"--center", source.center.has_value()},
      {"--polarisation", source.polarisation.has_value()},
      {"--antenna", source.antenna.has_value()},
      {"--detector seti", !request.local()},
      {"--whiten", request.sweep.whiten},
      {"--pulses", request.sweep.pulses},
      {"a chirp; `gpudyno drift` follows drifting signals in it", request.chirps()}};
  for (const auto& [option, is_given] : given) {
    if (is_given) file.refuse(formatted("holds spectra, and only samples take {}", option));
  }
}

Rectangle chosen_part(const Request& request, const Filterbank& file) {
  refuse_transform_options(request, file);
  const FilterbankHeader& header = file.header;
  const auto in_rows = [&](double seconds) {
    return static_cast<std::uint64_t>(
        std::min(std::round(seconds / header.row_seconds), static_cast<double>(file.rows)));
  };
  Rectangle part = file.coarse_channel(request.source.channel);
  part.first_row = in_rows(request.start.value_or(0));
  part.rows = std::min(file.rows - part.first_row, in_rows(request.duration.value_or(HUGE_VAL)));
  if (part.rows == 0) {
    file.refuse(formatted("has no row within --start and --duration: it has {} of {:.6g} s",
                          file.rows, header.row_seconds));
  }
  return part;
}

SinkLane lane_of(const Request& request, const Filterbank& file, const Rectangle& part) {
  const FilterbankHeader header = file.header_of(part);
  const Axes axes(header, part.first_row);
  Options options = request.options;
  options.length = axes.length;
  options.sample_rate = static_cast<double>(axes.length) / header.row_seconds;
  return {axes, options, part.rows, header};
}

}  // namespace

FilterbankRun::FilterbankRun(Request& request, Filterbank& file, const Warn& warn)
    : file_(file),
      part_(chosen_part(request, file)),
      converts_(!request.spectra.empty()),
      info_{.kind = file.kind,
            .rate = 1 / file.header.row_seconds,
            .tunings = {{0, 1e6 * file.header.first_mhz}},
            .files = {file.name},
            .observation = file.header.observation},
      lane_(lane_of(request, file, part_)) {
  if (!request.searches) return;
  lane_.axes.terms = file.measure_terms(part_);
  if (lane_.axes.terms > 0) return;
  const char* const cause =
      "holds values that are no sums of powers, so only `gpudyno drift` can "
      "search it";
  if (!request.spikes.empty() || !request.signals.empty()) file.refuse(cause);
  warn(formatted("'{}' {}", file.name, cause));
  request.searches = false;
}

std::uint64_t FilterbankRun::run(Sinks& sinks, std::size_t threads,
                                 const std::function<void(std::uint64_t)>& tick) {
  // A piece is whole rows, or some whole coarse channels of one row.
  const std::size_t unit = lane_.axes.band->coarse ? lane_.axes.length : 1;
  const std::size_t across = ceil_div(part_.columns / unit, ceil_div(floats_in_piece, unit));
  const std::size_t rows = std::max<std::size_t>(floats_in_piece / part_.columns, 1);
  // Where a row holds several IFs, each is a piece of its own after the total power.
  const std::size_t layers = converts_ && file_.header.ifs > 1 ? 1 + file_.header.ifs : 1;
  std::vector<std::vector<float>> values(2 * std::min<std::size_t>(threads, 16));
  std::vector<Steps> steps(values.size());

  const auto prepare = [&](std::size_t /*worker*/, std::uint64_t item) {
    const auto edge = [&](std::size_t place) {
      return part_.columns / unit * place / across * unit;
    };
    const std::size_t first_bin = edge(item % across);
    const std::size_t layer = item / across % layers;
    const std::uint64_t first = item / across / layers * rows;
    const Rectangle piece{part_.first_row + first, std::min(rows, part_.rows - first),
                          part_.first_column + first_bin, edge(item % across + 1) - first_bin};
    std::vector<float>& mine = values[item % values.size()];
    mine.resize(piece.rows * piece.columns);
    RowBatch batch{0, first, piece.rows, mine, {}, first_bin};
    if (layer == 0) {
      file_.read_power(piece, mine.data(), piece.columns);
      sinks.take_for_search(batch, steps[item % steps.size()]);
    } else {
      file_.read(piece, layer - 1, mine.data(), piece.columns);
      batch.first_bin += (layer - 1) * part_.columns;
    }
    if (layer > 0 || layers == 1) sinks.take_for_file(batch, steps[item % steps.size()]);
  };
  std::uint64_t done = 0;
  const auto deliver = [&](std::uint64_t item) {
    for (const auto& step : std::exchange(steps[item % steps.size()], {})) step();
    if ((item + 1) % (across * layers) != 0) return true;
    done = std::min(done + rows, part_.rows);
    tick(done);
    return !interrupted();
  };
  run_in_order({.workers = values.size() / 2,
                .slots = values.size(),
                .items = ceil_div(part_.rows, rows) * across * layers,
                .prepare = prepare,
                .deliver = deliver,
                .wait = [&] { tick(done); }});
  return done;
}

}  // namespace gpudyno::spectrum
