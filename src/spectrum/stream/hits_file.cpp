#include "spectrum/stream/hits_file.hpp"

#include <array>
#include <charconv>
#include <filesystem>
#include <type_traits>

#include "core/text.hpp"

namespace gpudyno::spectrum {
namespace {

std::string extension_of(const std::string& name) {
  return lower_case(std::filesystem::path(name).extension().string());
}

bool names_json(const std::string& name) {
  const std::string extension = extension_of(name);
  return extension == ".jsonl" || extension == ".ndjson" || extension == ".json";
}

/// The shortest digits that read back as the same number, with no exponent.
template <typename T>
void append_number(std::string& text, T value) {
  std::array<char, 400> digits;  // NOLINT: to_chars fills what is read
  char* const end = digits.data() + digits.size();
  if constexpr (std::is_integral_v<T>) {
    text.append(digits.data(), std::to_chars(digits.data(), end, value).ptr);
  } else {
    text.append(digits.data(),
                std::to_chars(digits.data(), end, value, std::chars_format::fixed).ptr);
  }
}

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
    : file_(name),
      json_(names_json(name)),
      separator_(extension_of(name) == ".tsv" ? '\t' : ','),
      columns_(columns),
      later_lanes_(lanes - 1) {
  if (json_) return;
  std::string header;
  const auto add = [&](std::string_view column, auto) {
    header.append(column).push_back(separator_);
  };
  if (columns.signal) {
    for_each_column(columns_, Axes({}, {}, 0), Signal{}, add);
  } else {
    for_each_column(columns_, Axes({}, {}, 0), Hit{}, add);
  }
  header.back() = '\n';
  file_.write(header);
}

template <typename T>
void HitsFile::append_line(std::string& text, const Axes& axes, const T& item) const {
  if (json_) text += '{';
  for_each_column(columns_, axes, item, [&](std::string_view column, auto value) {
    if (json_) text.append("\"").append(column).append("\":");
    append_number(text, value);
    text += separator_;
  });
  text.pop_back();
  text += json_ ? "}\n" : "\n";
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
