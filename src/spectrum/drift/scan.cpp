// Filterbanks as scans.
#include "spectrum/drift/scan.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::uint64_t least_searched_channels = 16;

class FilterbankScan final : public Scan {
 public:
  FilterbankScan(std::unique_ptr<Filterbank> file, const ScanOptions& options, const Warn& warn)
      : file_(std::move(file)), part_(file_->coarse_channel(options.source.channel)) {
    const RecordingChoice& source = options.source;
    if (!source.format.empty() || source.rate || source.center || source.polarisation ||
        source.antenna || options.swap_iq) {
      file_->refuse(
          "holds spectra, and only samples take --format, --rate, --center, "
          "--polarisation, --antenna or --swap-iq");
    }
    if (options.length)
      warn(formatted("'{}' holds spectra, so --length does not apply to it", file_->name));
    if (part_.rows < 2) file_->refuse("has one row, and a drift takes two or more");
    if (part_.columns < least_searched_channels)
      file_->refuse(formatted("has under {} channels, too few to tell a signal from the noise",
                              least_searched_channels));
    facts = {.name = file_->name,
             .kind = file_->kind,
             .header = file_->header_of(part_),
             .rows = part_.rows,
             .coarse_origin = file_->coarse_origin,
             .files = {file_->name},
             .bytes = part_.rows * part_.columns * file_->stored_bits / 8,
             .seconds = static_cast<double>(part_.rows) * file_->header.row_seconds};
    cut(options.max_drift, warn);
  }

  void prepare(Device& /*device*/, std::size_t /*threads*/) override {}

  bool load(const Sheet& sheet, const std::function<void(double)>& /*tick*/) override {
    first_row_ = sheet.first;
    overwritten_.clear();
    return true;
  }

  void read(int first_row, int first_column, const Plane& into) override {
    file_->read_power({first_row_ + first_row, static_cast<std::size_t>(into.rows),
                       part_.first_column + first_column, static_cast<std::size_t>(into.columns)},
                      into.values, into.pitch);
    const auto coarse = static_cast<std::int64_t>(facts.header.coarse_width.value_or(0));
    for (int row = 0; row < into.rows; ++row) {
      const auto [first, end] = overwritten_.equal_range(first_row + row);
      for (auto patch = first; patch != end; ++patch) {
        const auto& [start, values] = patch->second;
        const int last =
            std::min(start + static_cast<int>(values.size()), first_column + into.columns);
        for (int column = std::max(start, first_column); column < last; ++column)
          into.row(row)[column - first_column] = values[column - start];
      }
      if (coarse == 0) continue;
      for (std::int64_t dc = coarse / 2 - first_column % coarse; dc < into.columns; dc += coarse) {
        if (dc >= 0) into.row(row)[dc] = NAN;
      }
    }
  }

  void overwrite(int row, int first_column, std::vector<float> values) override {
    overwritten_.emplace(row, std::pair(first_column, std::move(values)));
  }

  [[nodiscard]] double cost() const override {
    return static_cast<double>(part_.rows * part_.columns) * (2 + sheets[0].shape.steepest() / 4);
  }

 private:
  void cut(double max_drift, const Warn& warn) {
    const auto columns = static_cast<double>(part_.columns);
    // Anything steeper would be out of the band within two rows.
    double steepest = std::min(max_drift / std::abs(facts.unit_drift()), columns / 2);
    if (steepest > max_slope) {
      steepest = max_slope;
      warn(formatted("in '{}' the search ends at {:.4g} Hz/s, which is {} channels in each row",
                     facts.name, steepest * std::abs(facts.unit_drift()), max_slope));
    }
    // Two polarisations give at most this many terms. An offset, as in few bits, only looks like
    // more.
    const double recorded = std::max(std::abs(facts.step_hz()) * facts.header.row_seconds, 1.0);
    const auto measured = static_cast<double>(file_->measure_terms(part_));
    const TreeShape shape{
        .least_slope = -steepest,
        .most_slope = steepest,
        .smeared = true,
        .log2_cell = log2_cell_for(steepest, facts.header.coarse_width.value_or(part_.columns)),
        .terms = measured > 0 ? std::min(measured, 2 * recorded) : recorded,
        .offset = measured == 0};
    const std::uint64_t count = ceil_div(part_.rows, most_sheet_rows(steepest, columns));
    for (std::uint64_t i = 0; i < count; ++i) {
      const std::uint64_t first = part_.rows * i / count;
      sheets.push_back({.shape = shape,
                        .columns = static_cast<int>(part_.columns),
                        .first = first,
                        .first_hz = facts.hz_of(0),
                        .start_seconds = static_cast<double>(first) * facts.header.row_seconds});
      sheets.back().shape.rows = static_cast<int>(part_.rows * (i + 1) / count - first);
      if (facts.header.coarse_width) sheets.back().dc = *facts.header.coarse_width / 2;
    }
  }

  std::unique_ptr<Filterbank> file_;
  Rectangle part_;
  std::uint64_t first_row_ = 0;
  std::multimap<int, std::pair<int, std::vector<float>>> overwritten_;
};

}  // namespace

int most_sheet_rows(double steepest, double columns) {
  constexpr double most_floats = 1 << 25;
  constexpr double longest_reach = 1 << 17;
  int rows = max_tree_rows;
  while (rows * std::min(8 * rows * steepest, columns) > most_floats ||
         rows * steepest > longest_reach)
    rows -= 1 + rows / 16;
  return rows;
}

int log2_cell_for(double steepest, std::uint64_t coarse_width) {
  // Narrow enough for the shape of a coarse channel, and far wider than a smeared signal.
  const std::uint64_t for_shape = std::clamp<std::uint64_t>(coarse_width / 32, cell_strips, 256);
  const auto for_smear = static_cast<std::uint64_t>(8 * steepest);
  return std::countr_zero(std::max(std::bit_floor(for_shape), std::bit_ceil(for_smear)));
}

std::unique_ptr<Scan> open_scan(const ScanOptions& options, const Warn& warn) {
  std::unique_ptr<Filterbank> file =
      open_filterbank(options.source.name, options.source.coarse_width, warn);
  if (!file) return open_sample_scan(options, warn);
  return std::make_unique<FilterbankScan>(std::move(file), options, warn);
}

}  // namespace gpudyno::spectrum
