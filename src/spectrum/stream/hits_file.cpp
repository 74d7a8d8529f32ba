#include "spectrum/stream/hits_file.hpp"

namespace gpudyno::spectrum {
namespace {

/// Calls field(name, value) for each column.
template <typename Field>
void for_each_column(HitColumns columns, const Axes& axes, const Hit& hit, const Field& field) {
  field("length", axes.length);
  field("chirp", hit.chirp);
  field("row", hit.row);
  field("bin", hit.bin);
  if (columns.pulse) field("period_rows", hit.period_rows);
  field("power", hit.power);
  if (columns.pulse) field("score", hit.score);
  if (columns.units) {
    field("frequency_hz", axes.frequency(hit.row, hit.bin));
    field("time_s", axes.time(hit.row));
    if (columns.pulse) field("period_s", hit.period_rows * axes.row_seconds());
  }
  if (columns.merged) field("merged", hit.merged);
}

template <typename Field>
void for_each_column(HitColumns columns, const Axes& axes, const Signal& signal,
                     const Field& field) {
  field("length", axes.length);
  field("row", signal.row);
  field("bin", signal.bin);
  field("snr", signal.snr);
  field("rows", signal.rows);
  if (!columns.units) return;
  field("frequency_hz", signal.frequency);
  field("time_s", axes.time(signal.row));
  field("drift_hz_s", static_cast<float>(signal.drift));
  field("duration_s", static_cast<float>(signal.duration));
}

}  // namespace

HitsFile::HitsFile(const std::string& name, std::size_t lanes, HitColumns columns)
    : file_(name), format_(name), columns_(columns), later_lanes_(lanes - 1) {
  const Axes axes(RecordingInfo(), {}, 0);
  file_.write(format_.header([&](const auto& field) {
    columns.signal ? for_each_column(columns, axes, Signal{}, field)
                   : for_each_column(columns, axes, Hit{}, field);
  }));
}

template <typename T>
void HitsFile::append_line(std::string& text, const Axes& axes, const T& item) const {
  format_.append(text, [&](const auto& field) { for_each_column(columns_, axes, item, field); });
}

std::string HitsFile::lines(const Axes& axes, std::span<const Hit> hits) const {
  std::string text;
  for (const Hit& hit : hits) append_line(text, axes, hit);
  return text;
}

std::string HitsFile::line(const Axes& axes, const Signal& signal) const {
  std::string text;
  append_line(text, axes, signal);
  return text;
}

void HitsFile::write(std::size_t lane, std::string_view lines) {
  if (lane == 0) {
    file_.write(lines);
  } else {
    later_lanes_.at(lane - 1).write(lines);
  }
}

void HitsFile::finish() {
  for (Spool& spool : later_lanes_) spool.copy_to(file_);
}

}  // namespace gpudyno::spectrum
