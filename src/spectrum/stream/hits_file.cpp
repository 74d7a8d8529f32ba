#include "spectrum/stream/hits_file.hpp"

#include <array>
#include <charconv>
#include <filesystem>
#include <type_traits>

#include "spectrum/formats/encoding.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::array<std::string_view, 7> spike_columns{"length", "chirp",        "row",   "bin",
                                                        "power",  "frequency_hz", "time_s"};
constexpr std::size_t columns_without_units = 5;

bool names_json(const std::string& name) {
  const std::string extension = lower_case(std::filesystem::path(name).extension().string());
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

}  // namespace

HitsFile::HitsFile(const std::string& name, std::size_t lanes, bool with_units)
    : file_(name), json_(names_json(name)), later_lanes_(lanes - 1) {
  if (json_) return;
  std::string header;
  for (const auto column :
       std::span(spike_columns).first(with_units ? spike_columns.size() : columns_without_units)) {
    header.append(column).push_back(',');
  }
  header.back() = '\n';
  file_.write(header);
}

std::string HitsFile::lines(const Axes& axes, std::span<const Hit> hits) const {
  std::string text;
  for (const Hit& hit : hits) {
    std::size_t column = 0;
    const auto field = [&](auto value) {
      if (column > 0) text += ',';
      if (json_)
        text.append(column == 0 ? "{\"" : "\"").append(spike_columns[column]).append("\":");
      append_number(text, value);
      ++column;
    };
    field(axes.length);
    field(0);
    field(hit.row);
    field(hit.bin);
    field(hit.power);
    if (axes.rate) {
      field(axes.frequency(hit.row, hit.bin));
      field(axes.time(hit.row));
    }
    text += json_ ? "}\n" : "\n";
  }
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
