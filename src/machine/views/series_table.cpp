#include "machine/views/series_table.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "core/format.hpp"
#include "core/units.hpp"
#include "machine/views/labels.hpp"
#include "view/table.hpp"

namespace gpudyno {
namespace {

struct Column {
  std::string title;
  std::function<std::string(const Measurement&)> text;
};

/// The figures that at least one measurement has.
std::vector<Column> columns_for(const Measurements& series) {
  std::vector<Column> columns;
  const auto add = [&](const std::string& title, auto shown, auto text) {
    const auto has = [shown](const Measurement* one) { return one->seconds && shown(*one); };
    if (std::ranges::none_of(series, has)) return;
    columns.push_back({title, [=](const Measurement& one) { return has(&one) ? text(one) : ""; }});
  };
  using M = const Measurement&;
  columns.push_back({"time", [](M one) { return format_seconds(one.seconds.value().median); }});
  add(
      "GB/s", [](M one) { return one.bytes > 0; },
      [](M one) { return format_number(one.bandwidth() / 1e9); });
  add(
      "moved", [](M one) { return one.moved_bytes.has_value(); },
      [](M one) { return format_number(*one.moved_bytes / one.seconds->median / 1e9); });
  add(
      "G" + operation_unit(*series.front()), [](M one) { return one.flops > 0; },
      [](M one) { return format_number(one.flop_rate() / 1e9); });
  add(
      "limit", [](M one) { return one.limit.has_value(); },
      [](M one) { return format_share(one.limit.value().share); });
  add(
      "ULP", [](M one) { return one.error && one.error->max_ulp > 0; },
      [](M one) {
        const double ulps = one.error.value().max_ulp;
        return ulps < 0.01 ? formatted("{:.0e}", ulps) : formatted("{:.2f}", ulps);
      });
  add(
      "registers", [](M one) { return one.resources.has_value(); },
      [](M one) { return std::to_string(one.resources->registers); });
  add(
      "spills", [](M one) { return one.resources && one.resources->spill_bytes > 0; },
      [](M one) { return format_bytes(one.resources->spill_bytes); });
  add(
      "occupancy", [](M one) { return one.resources && one.resources->occupancy; },
      [](M one) { return format_share(*one.resources->occupancy); });
  return columns;
}

/// The leading columns, under two rows of titles.
std::vector<Row> param_rows(const std::set<Params>& points) {
  std::set<std::string> names;
  for (const Params& params : points) {
    for (const auto& [name, value] : params) names.insert(name);
  }
  std::vector<Row> rows(2);
  rows[0].resize(names.size());
  for (const std::string& name : names) rows[1].push_back({name, Tone::faint});
  for (const Params& params : points) {
    Row& row = rows.emplace_back();
    for (const std::string& name : names) {
      row.push_back({params.contains(name) ? format_param(name, params.at(name)) : ""});
    }
  }
  return rows;
}

/// `variant` has a measurement, or null, for each row below the titles.
void append_variant(std::vector<Row>& rows, const std::string& name, const Measurements& variant,
                    const std::vector<Column>& columns) {
  for (std::size_t column = 0; column < columns.size(); ++column) {
    rows[0].push_back({column == 0 ? name : "", Tone::strong});
    rows[1].push_back({columns[column].title, Tone::faint});
    for (std::size_t row = 0; row < variant.size(); ++row) {
      const Measurement* one = variant[row];
      Cell& cell = rows[row + 2].emplace_back();
      if (one != nullptr && one->seconds) {
        cell = {columns[column].text(*one), one->headline ? Tone::good : Tone::plain};
      } else if (one != nullptr && column == 0) {
        cell = {describe_status(one->status),
                one->status == Status::skipped ? Tone::faint : Tone::bad};
      }
    }
  }
}

/// Bars show the steps in a single curve.
void append_bars(std::vector<Row>& rows, const Measurements& variant) {
  const auto figure = [](const Measurement* one) {
    return one != nullptr && one->seconds ? one->figure() : 0;
  };
  const double largest = figure(std::ranges::max(variant, {}, figure));
  for (std::size_t row = 0; row < variant.size(); ++row) {
    rows[row + 2].push_back({bar(figure(variant[row]) / largest, 30), Tone::faint});
  }
}

std::string footnotes(const Measurements& series, const Style& style) {
  std::set<std::string> notes;
  for (const Measurement* one : series) {
    if (one->status == Status::skipped) notes.insert("N/A: " + one->reason);
  }
  std::string text;
  for (const std::string& note : notes) text += style.wrap(note, 2, Tone::faint);
  return text;
}

std::string series_title(const Measurements& series) {
  const std::string& benchmark = series.front()->subject.benchmark;
  Measurements limited = series;
  std::erase_if(limited, [](const Measurement* one) { return !one->limit; });
  if (limited.empty()) return benchmark;
  const Measurement& first = *limited.front();
  const char* kind = first.limit->kind == LimitKind::rated ? "rated" : "measured";
  const auto differs = [&](const Measurement* one) {
    return std::abs(one->limit->value / first.limit->value - 1) > 0.01;
  };
  if (std::ranges::any_of(limited, differs)) {
    return formatted("{}, each against its own {} limit", benchmark, kind);
  }
  return formatted("{}, against a {} limit of {}", benchmark, kind,
                   format_figure(first, first.limit->value));
}

}  // namespace

std::string render_series(const Measurements& series, const Style& style) {
  std::set<Params> points;
  for (const Measurement* one : series) points.insert(one->subject.params);
  std::map<Params, std::size_t> row_of;
  for (const Params& params : points) row_of.emplace(params, row_of.size());
  std::vector<std::string> order;
  std::map<std::string, Measurements> variants;
  for (const Measurement* one : series) {
    const auto [variant, added] = variants.try_emplace(one->subject.variant, points.size());
    if (added) order.push_back(one->subject.variant);
    variant->second[row_of.at(one->subject.params)] = one;
  }

  const std::vector<Column> columns = columns_for(series);
  const std::vector<Row> blank = param_rows(points);
  std::string text = "  " + style.paint(series_title(series), Tone::strong) + "\n";
  std::vector<Row> rows = blank;
  const auto flush = [&] { text += render_table(rows, std::string(rows[1].size(), 'r'), style); };
  for (const std::string& name : order) {
    std::vector<Row> wider = rows;
    append_variant(wider, name, variants.at(name), columns);
    if (table_width(wider) > style.columns && name != order.front()) {
      flush();
      wider = blank;
      append_variant(wider, name, variants.at(name), columns);
    }
    rows = std::move(wider);
  }
  if (order.size() == 1) append_bars(rows, variants.at(order.front()));
  flush();
  return text + footnotes(series, style);
}

}  // namespace gpudyno
