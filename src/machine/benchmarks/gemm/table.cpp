#include "machine/benchmarks/gemm/table.hpp"

#include <algorithm>
#include <set>

#include "core/format.hpp"
#include "core/units.hpp"
#include "machine/views/labels.hpp"

namespace gpudyno::gemm {
namespace {

constexpr std::size_t title_rows = 2;
constexpr std::size_t limit_column = 5;

Cell speed_up_cell(const Standing& one, Baseline baseline, Transfers transfers) {
  const std::optional<double> gain = one.speed_up(baseline, transfers);
  if (!gain) return {};
  return {format_number(*gain) + "×", *gain < 1 ? Tone::warning : Tone::plain};
}

Row figure_cells(const Standing& one) {
  const Measurement& measured = *one.measured;
  if (!measured.seconds) {
    return {{describe_status(measured.status),
             measured.status == Status::skipped ? Tone::faint : Tone::bad}};
  }
  const std::optional<double> with_transfers = one.seconds(Transfers::counted);
  return {{format_seconds(measured.seconds->median)},
          {format_number(measured.flop_rate() / 1e9), Tone::strong},
          {measured.limit ? format_share(measured.limit->share) : ""},
          {measured.error ? format_number(measured.error->max_ulp) : ""},
          {measured.joules > 0 ? format_number(measured.flops / *measured.joules / 1e9) : ""},
          speed_up_cell(one, Baseline::serial, Transfers::ignored),
          speed_up_cell(one, Baseline::blas, Transfers::ignored),
          {with_transfers ? format_seconds(*with_transfers) : ""},
          speed_up_cell(one, Baseline::serial, Transfers::counted),
          speed_up_cell(one, Baseline::blas, Transfers::counted)};
}

}  // namespace

std::vector<Row> standing_rows(const std::vector<Standing>& all) {
  const std::vector<std::pair<const char*, const char*>> titles{{"", "type"},
                                                                {"", "size"},
                                                                {"", "variant"},
                                                                {"", "time"},
                                                                {"", "GFLOP/s"},
                                                                {"of the", "limit"},
                                                                {"max", "ULP"},
                                                                {"GFLOP", "per joule"},
                                                                {"over", "serial"},
                                                                {"over", "BLAS"},
                                                                {"time with", "transfers"},
                                                                {"then over", "serial"},
                                                                {"then over", "BLAS"}};
  std::vector<Row> rows(title_rows, Row(titles.size()));
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Standing& one = all[i];
    const bool same = i > 0 && all[i - 1].type == one.type && all[i - 1].shape == one.shape;
    Row row{{same ? "" : one.type},
            {same ? "" : to_string(one.shape)},
            {one.measured->subject.variant}};
    std::ranges::copy(figure_cells(one), std::back_inserter(row));
    row.resize(titles.size());
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (row[column].text.empty()) continue;
      rows[0][column] = {titles[column].first, Tone::faint};
      rows[1][column] = {titles[column].second, Tone::faint};
    }
    rows.push_back(row);
  }
  return rows;
}

bool ran_in_full(const Result& result) {
  return std::ranges::any_of(result.series,
                             [](const std::string& name) { return name.starts_with("gemm."); });
}

std::string render_gemms(const Result& result, const DeviceRecord& device,
                         const Measurements& measured, const Style& style) {
  if (!ran_in_full(result)) return "";
  std::set<std::string> reasons;
  for (const Measurement* one : measured) {
    if (one->subject.group() == "gemm" && one->status == Status::skipped)
      reasons.insert("N/A: " + one->reason);
  }
  std::vector<Row> rows = standing_rows(standings(measured, cpu_gemms(result, device.host)));
  if (rows.size() == title_rows && reasons.empty()) return "";
  if (table_width(rows) > style.columns) {
    for (Row& row : rows) row[limit_column] = {};
  }
  std::string text = "\n  " + style.paint("gemm.multiply", Tone::strong) + "\n";
  if (rows.size() > title_rows) text += render_table(rows, standing_alignment, style);
  for (const std::string& reason : reasons) text += style.wrap(reason, 2, Tone::faint);
  return text;
}

}  // namespace gpudyno::gemm
