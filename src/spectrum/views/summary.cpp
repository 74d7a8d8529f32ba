#include "spectrum/views/summary.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t hits_shown = 10;

template <typename T>
struct OnAxes : T {
  const Axes* axes;
};
using Placed = OnAxes<Hit>;

template <typename T>
std::vector<OnAxes<T>> best_of_all(const Analysis& outcome, std::vector<T> LaneResult::* list,
                                   std::size_t most) {
  std::vector<OnAxes<T>> items;
  for (const LaneResult& search : outcome.searches) {
    for (const T& item : search.*list) items.push_back({item, &search.axes});
  }
  std::ranges::stable_sort(items, std::greater(), &T::strength);
  items.resize(std::min(items.size(), most));
  return items;
}

/// The columns that say where a hit is.
void add_places(Columns<Placed>& table, const Analysis& outcome) {
  table.add("length", [](const Placed& hit) { return std::to_string(hit.axes->length); });
  if (outcome.sweep.chirp != 0 || outcome.sweep.chirp_range > 0)
    table.add("chirp, Hz/s", [](const Placed& hit) { return formatted("{:.7g}", hit.chirp); });
  table.add("row", [](const Placed& hit) { return std::to_string(hit.row); });
  table.add("bin", [](const Placed& hit) { return std::to_string(hit.bin); });
  if (!outcome.info.rate) return;
  table.add(outcome.info.tunings.empty() ? "offset, Hz" : "frequency, Hz", [&](const Placed& hit) {
    return resolved(hit.axes->frequency(hit.row, hit.bin),
                    outcome.searches.back().axes.bin_width());
  });
  table.add("time, s", [&](const Placed& hit) {
    return resolved(hit.axes->time(hit.row), outcome.searches.front().axes.row_seconds());
  });
}

std::string render_hits(const std::vector<Row>& rows, std::string_view kind, std::string_view title,
                        std::string_view note, const Style& style) {
  if (rows.empty()) return formatted("No {} passes the threshold.\n\n", kind);
  return formatted("{} ({})\n{}\n", style.paint(std::string(title), Tone::strong), note,
                   render_table(rows, all_right(rows), style));
}

std::string describe_speed(const Analysis& outcome) {
  std::string text = describe_pace(outcome.bytes, outcome.seconds, outcome.device,
                                   outcome.device_name, outcome.device_start_seconds);
  if (outcome.search_seconds)
    text += formatted("; the search took {}", format_seconds(*outcome.search_seconds));
  return text + ".";
}

std::string describe_band(const Analysis& outcome) {
  const RecordingInfo& info = outcome.info;
  const Axes& axes = outcome.searches.at(0).axes;
  std::string text = info.kind;
  if (info.coarse) text += formatted(", {}-bit", info.coarse->bits);
  if (!info.observation.source.empty()) text += ", source " + info.observation.source;
  text += formatted(": {} from {} to {}",
                    format_seconds(static_cast<double>(outcome.samples) / *info.rate),
                    exact_hertz(axes.center(0)),
                    exact_hertz(std::max(axes.frequency(0, 0), axes.frequency(0, axes.bins - 1))));
  if (outcome.partial) text += ", before it was interrupted";
  if (!axes.band->coarse) return text + ". No coarse channels are known; --coarse-width gives them";
  text += ", in " + count_of(axes.bins / axes.length, "coarse channel");
  if (!info.coarse) return text + " " + outcome.coarse_origin;
  if (info.inputs() == 1) return text;
  text += ", summed over " + count_of(info.coarse->polarisations, "polarisation");
  return info.coarse->antennas > 1 ? text + " of " + count_of(info.coarse->antennas, "antenna")
                                   : text;
}

bool integrates_alike(const Analysis& outcome) {
  return std::ranges::adjacent_find(outcome.integrations, std::not_equal_to()) ==
         outcome.integrations.end();
}

}  // namespace

std::string describe_recording(const Analysis& outcome) {
  const RecordingInfo& info = outcome.info;
  const Axes& axes = outcome.searches.at(0).axes;
  if (axes.band) return describe_band(outcome);
  std::string text = info.kind + ", " + info.encoding.name();
  if (info.channels > 1) text += formatted(", channel {} of {}", info.channel, info.channels);
  text += formatted(", {} samples", with_commas(outcome.samples));
  if (outcome.partial) text += " before it was interrupted";
  if (!info.gaps.empty()) text += formatted(" (and {} lost)", with_commas(info.gaps.back().lost));
  if (!info.rate) return text + "; --rate would add seconds and hertz";
  text += formatted(" at {} ({}", exact_hertz(*info.rate),
                    format_seconds(static_cast<double>(outcome.samples) / *info.rate));
  text += axes.first_sample > 0 ? formatted(", from {:.9g} s on)", axes.time(0)) : ")";
  return info.tunings.empty() ? text : text + ", tuned to " + exact_hertz(axes.center(0));
}

std::string describe_search(const Analysis& outcome) {
  const Options& options = outcome.options;
  const std::string_view window = window_names()[static_cast<std::size_t>(options.window)];
  std::string text = options.window == Window::none ? "No window" : formatted("Window {}", window);
  if (outcome.integrations.empty()) text = "Rows as stored";
  if (outcome.overlap_share) {
    text += formatted(", overlap {:g}%", 100 * *outcome.overlap_share);
  } else if (options.overlap > 0) {
    text += formatted(", overlap {}", options.overlap);
  }
  if (options.integrate > 1 && integrates_alike(outcome))
    text += formatted(", {} transforms per row", options.integrate);
  const SweepOptions& sweep = outcome.sweep;
  if (sweep.whiten) text += ", whitened";
  if (sweep.chirp != 0) text += formatted(", chirp {:.9g} Hz/s", sweep.chirp);
  if (sweep.chirp_range > 0) text += formatted(", chirps within ±{:.9g} Hz/s", sweep.chirp_range);
  if (sweep.merge) text += ", hits merged";
  if (!outcome.searched) return text + ", not searched";
  if (sweep.detector == Detector::seti) text += ", detector seti";
  text += formatted(", threshold {:.5g}", options.threshold.value_or(0));
  return sweep.pulses ? text + formatted(", pulse threshold {:.5g}", sweep.pulse_threshold) : text;
}

std::vector<Row> length_rows(const Analysis& outcome) {
  Columns table(outcome.searches);
  table.add("length", [](const LaneResult& one) { return std::to_string(one.axes.length); });
  if (!integrates_alike(outcome)) {
    table.add("integrated", [&](const LaneResult& one) {
      return with_commas(outcome.integrations[&one - outcome.searches.data()]);
    });
  }
  if (outcome.searches[0].axes.band)
    table.add("channels", [](const LaneResult& one) { return with_commas(one.axes.bins); });
  table.add("rows", [](const LaneResult& one) { return with_commas(one.rows); });
  if (outcome.sweep.chirp_range > 0)
    table.add("rates", [](const LaneResult& one) { return with_commas(one.rates); });
  if (outcome.with_signals)
    table.add("signals", [](const LaneResult& one) { return with_commas(one.signals); });
  if (outcome.searched)
    table.add("spikes", [](const LaneResult& one) { return with_commas(one.spikes); });
  if (outcome.sweep.pulses) {
    if (outcome.sweep.chirp_range > 0 && outcome.sweep.detector == Detector::local)
      table.add("pulse rates", [](const LaneResult& one) { return with_commas(one.pulse_rates); });
    table.add("segment", [](const LaneResult& one) {
      return one.segment > 0 ? with_commas(one.segment) : "-";
    });
    table.add("pulses", [](const LaneResult& one) {
      return one.segment > 0 ? with_commas(one.pulses) : "-";
    });
  }
  if (outcome.info.rate) {
    table.add("bin width",
              [](const LaneResult& one) { return format_si(one.axes.bin_width(), "Hz"); });
    table.add("row step",
              [](const LaneResult& one) { return format_seconds(one.axes.row_seconds()); });
  }
  return table.rows();
}

std::string describe_signals(const Analysis& outcome) {
  std::uint64_t signals = 0;
  double false_spikes = 0;
  double dc_power = 0;
  for (const LaneResult& search : outcome.searches) {
    signals += search.signals;
    false_spikes += search.false_spikes;
    dc_power = std::max(dc_power, search.dc_power);
  }
  std::string text = signals == 0 ? "No signal passes the threshold" : count_of(signals, "signal");
  if (outcome.sweep.detector == Detector::local) text += "; " + by_chance(false_spikes);
  if (dc_power > 0)
    text += formatted(". DC stands {:.0f} dB over the noise, and is not counted",
                      10 * std::log10(dc_power));
  return text + ".";
}

std::string_view describe_power(const Analysis& outcome) {
  return outcome.sweep.detector == Detector::local ? "over the local noise" : "over the row's mean";
}

std::vector<Row> signal_rows(const Analysis& outcome, std::size_t most) {
  using Line = OnAxes<Signal>;
  const std::vector<Line> signals = best_of_all(outcome, &LaneResult::best_signals, most);
  if (signals.empty()) return {};
  Columns table(signals);
  table.add("SNR", [](const Line& one) { return formatted("{:.1f}", one.snr); }, Tone::strong);
  table.add("length", [](const Line& one) { return std::to_string(one.axes->length); });
  if (outcome.info.rate) {
    table.add(outcome.info.tunings.empty() ? "offset, Hz" : "frequency, Hz",
              [](const Line& one) { return resolved(one.frequency, one.axes->bin_width()); });
    table.add("time, s", [](const Line& one) {
      return resolved(one.axes->time(one.row), one.axes->row_seconds());
    });
    table.add("drift, Hz/s", [](const Line& one) {
      return resolved(one.drift, one.axes->bin_width() / one.duration);
    });
    table.add("duration, s",
              [](const Line& one) { return resolved(one.duration, one.axes->row_seconds()); });
  } else {
    table.add("row", [](const Line& one) { return std::to_string(one.row); });
    table.add("bin", [](const Line& one) { return std::to_string(one.bin); });
  }
  table.add("rows", [](const Line& one) { return with_commas(one.rows); });
  return table.rows();
}

std::vector<Row> strongest_rows(const Analysis& outcome, std::size_t most) {
  // One strong spike passes at many drift rates, and would fill the table.
  std::vector<Placed> hits;
  for (const Placed& hit : best_of_all(outcome, &LaneResult::strongest, SIZE_MAX)) {
    const auto same = [&](const Placed& other) {
      return other.axes == hit.axes && other.row == hit.row && other.bin == hit.bin;
    };
    if (hits.size() < most && std::ranges::none_of(hits, same)) hits.push_back(hit);
  }
  if (hits.empty()) return {};
  Columns table(hits);
  table.add(
      "power", [](const Placed& hit) { return formatted("{:.3f}", hit.power); }, Tone::strong);
  add_places(table, outcome);
  return table.rows();
}

std::vector<Row> pulse_rows(const Analysis& outcome, std::size_t most) {
  const std::vector<Placed> hits = best_of_all(outcome, &LaneResult::best_pulses, most);
  if (hits.empty()) return {};
  Columns table(hits);
  table.add(
      "score", [](const Placed& hit) { return formatted("{:.3f}", hit.score); }, Tone::strong);
  table.add("power", [](const Placed& hit) { return formatted("{:.3f}", hit.power); });
  const bool timed = outcome.info.rate.has_value();
  table.add(timed ? "period, s" : "period, rows", [&](const Placed& hit) {
    return formatted("{:.6g}", hit.period_rows * (timed ? hit.axes->row_seconds() : 1));
  });
  add_places(table, outcome);
  return table.rows();
}

std::string render_summary(const Analysis& outcome, const Style& style) {
  const std::vector<Row> lengths = length_rows(outcome);
  std::string hits;
  if (outcome.with_signals) {
    const std::vector<Row> signals = signal_rows(outcome, hits_shown);
    hits = style.wrap(describe_signals(outcome), 0, Tone::strong) +
           render_table(signals, all_right(signals), style) + "\n";
  }
  const std::vector<Row> spikes = strongest_rows(outcome, hits_shown);
  if (outcome.searched && (!outcome.with_signals || !spikes.empty())) {
    hits += render_hits(spikes, "spike", "Strongest spikes",
                        formatted("power is {}", describe_power(outcome)), style);
  }
  if (outcome.sweep.pulses) {
    hits += render_hits(pulse_rows(outcome, hits_shown), "pulse", "Best pulses",
                        "score is power over its threshold", style);
  }
  return formatted("{}\n{}{}\n{}\n{}{}", style.paint(outcome.name, Tone::strong),
                   style.wrap(describe_recording(outcome), 2),
                   style.wrap(describe_search(outcome), 2),
                   render_table(lengths, all_right(lengths), style), hits,
                   style.wrap(describe_speed(outcome), 0, Tone::faint));
}

}  // namespace gpudyno::spectrum
