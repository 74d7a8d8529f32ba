#include <algorithm>
#include <array>
#include <set>

#include "core/format.hpp"
#include "machine/views/groups.hpp"
#include "machine/views/labels.hpp"

namespace gpudyno {
namespace {

std::optional<double> number_in(const Params& params, const std::string& name) {
  const auto found = params.find(name);
  if (found == params.end() || std::holds_alternative<std::string>(found->second)) return {};
  const auto* whole = std::get_if<std::int64_t>(&found->second);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(found->second);
}

/// The numeric param with the most values, if it has enough for a curve.
std::string varied_param(const Measurements& cases) {
  std::map<std::string, std::set<double>> values;
  for (const Measurement* one : cases) {
    for (const auto& [name, value] : one->subject.params) {
      const std::optional<double> number = number_in(one->subject.params, name);
      if (number && one->seconds) values[name].insert(*number);
    }
  }
  std::string best;
  std::size_t most = 2;
  for (const auto& [name, seen] : values) {
    if (seen.size() <= most) continue;
    best = name;
    most = seen.size();
  }
  return best;
}

std::set<std::string> varying_params(const Measurements& cases) {
  Params first;
  std::set<std::string> varying;
  for (const Measurement* one : cases) {
    for (const auto& [name, value] : one->subject.params) {
      if (first.try_emplace(name, value).first->second != value) varying.insert(name);
    }
  }
  return varying;
}

Axis::Scale scale_for(const std::vector<Series>& lines, double Point::* coordinate, double span,
                      Axis::Scale logarithmic) {
  std::optional<double> least;
  std::optional<double> most;
  for (const Series& line : lines) {
    for (const Point& point : line.points) {
      keep_lowest<double>(least, point.*coordinate);
      keep_highest<double>(most, point.*coordinate);
    }
  }
  return least.value_or(0) > 0 && *most >= span * *least ? logarithmic : Axis::Scale::linear;
}

void add_shared_limit(Plot& plot, const Measurements& cases, const std::string& param) {
  std::set<double> limits;
  std::set<double> xs;
  for (const Measurement* one : cases) {
    const std::optional<double> x = number_in(one->subject.params, param);
    if (!one->limit || !x) continue;
    limits.insert(one->limit->value);
    xs.insert(*x);
  }
  if (limits.size() != 1) return;
  const double limit = *limits.begin();
  plot.series.push_back(
      {"limit", {{*xs.begin(), limit}, {*xs.rbegin(), limit}}, Series::Look::limit});
}

}  // namespace

Plot series_plot(const Measurements& cases, const std::string& param) {
  const auto timed =
      std::ranges::find_if(cases, [](const Measurement* one) { return one->seconds.has_value(); });
  if (timed == cases.end()) return {};
  const Metric metric = (*timed)->metric;
  const auto kind = static_cast<std::size_t>(metric);
  Plot plot{.title = formatted("{}: {} against {}", cases.front()->subject.benchmark,
                               std::array{"bandwidth", "rate", "time"}.at(kind),
                               param == "bytes" ? "size" : param),
            .x = {param == "bytes" ? "size" : param, param == "bytes" ? "B" : ""},
            .y = {"", std::array<std::string, 3>{"B/s", operation_unit(*(*timed)), "s"}.at(kind)}};

  const std::set<std::string> varying = varying_params(cases);
  std::map<std::string, std::size_t> lines;
  for (const Measurement* one : cases) {
    const std::optional<double> x = number_in(one->subject.params, param);
    if (!one->seconds || !x || one->metric != metric) continue;
    Subject rest = one->subject;
    std::erase_if(rest.params, [&](const auto& other) {
      return other.first == param || !varying.contains(other.first);
    });
    const auto [line, added] = lines.try_emplace(describe_case(rest), lines.size());
    if (added) plot.series.push_back({line->first});
    plot.series[line->second].points.push_back({*x, one->figure()});
  }
  for (Series& line : plot.series) std::ranges::sort(line.points, {}, &Point::x);
  plot.x.scale = scale_for(plot.series, &Point::x, 16, Axis::Scale::log2);
  plot.y.scale = scale_for(plot.series, &Point::y, 50, Axis::Scale::log10);
  plot.y.from_zero = plot.y.scale == Axis::Scale::linear;
  add_shared_limit(plot, cases, param);
  return plot;
}

void add_series_plots(Page& page, const GroupView& group) {
  constexpr std::size_t most_lines = 16;
  for (const Measurements& cases : by_benchmark(group.measured)) {
    const Plot plot = series_plot(cases, varied_param(cases));
    const auto is_curve = [](const Series& line) { return line.points.size() > 2; };
    if (plot.series.size() <= most_lines && std::ranges::any_of(plot.series, is_curve))
      page.plot(plot);
  }
}

}  // namespace gpudyno
