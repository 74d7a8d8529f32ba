// What the summaries of spectra and of drifts share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "view/table.hpp"

namespace gpudyno::spectrum {

std::string with_commas(std::uint64_t count);
/// With all its digits: "1420.40575177 MHz".
std::string exact_hertz(double hz);
/// With enough decimals to tell values `step` apart.
std::string resolved(double value, double step);
/// "noise alone would give 0.0012".
std::string by_chance(double count);
/// The alignment of a table of numbers.
std::string all_right(const std::vector<Row>& rows);
/// "8 GiB in 0.8 s (10.7 GB/s) on cuda:0, NVIDIA H100; starting it took 0.4 s".
std::string describe_pace(std::uint64_t bytes, double seconds, const std::string& device,
                          const std::string& device_name, double start_seconds);

/// Builds a table column by column, so that each stands in one place with its heading.
template <typename Item>
class Columns {
 public:
  explicit Columns(const std::vector<Item>& items) : items_(items), rows_(items.size() + 1) {}

  void add(const std::string& heading, const std::function<std::string(const Item&)>& text,
           Tone tone = Tone::plain) {
    rows_[0].push_back({heading, Tone::faint});
    for (std::size_t i = 0; i < items_.size(); ++i) rows_[i + 1].push_back({text(items_[i]), tone});
  }

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

 private:
  const std::vector<Item>& items_;
  std::vector<Row> rows_;
};

}  // namespace gpudyno::spectrum
