#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "report/html/groups.hpp"
#include "report/products.hpp"

namespace gpudyno {
namespace {

using gemm::Baseline;
using gemm::Standing;
using gemm::Transfers;

/// Other shapes stand at the order of the square with as many operations.
void add_standing(Plot& plot, const std::string& name, const Standing& one,
                  std::optional<double> y) {
  if (y.value_or(0) <= 0) return;
  auto series = std::ranges::find(plot.series, name, &Series::name);
  if (series == plot.series.end()) series = plot.series.insert(series, {name});
  const Point point{std::round(std::cbrt(one.shape.flops() / 2)), *y,
                    name + ", size " + to_string(one.shape)};
  series->points.insert(std::ranges::upper_bound(series->points, point.x, {}, &Point::x), point);
}

Plot plot_by_order(const std::string& title, const std::string& label, const std::string& unit) {
  return {.title = title,
          .x = {"order", "", Axis::Scale::log10},
          .y = {label, unit, Axis::Scale::log10}};
}

bool has_curve(const Plot& plot) {
  return std::ranges::any_of(plot.series, [](const Series& one) { return one.points.size() > 1; });
}

Plot speed_up_plot(const std::vector<Standing>& all, const std::string& type, Baseline baseline) {
  Plot plot = plot_by_order(
      formatted("{}: speed-up over {}", type,
                baseline == Baseline::serial ? "three loops on one core" : "the CPU's BLAS"),
      "times as fast", "");
  for (const Transfers transfers : {Transfers::ignored, Transfers::counted}) {
    for (const Standing& one : all) {
      if (one.type != type) continue;
      add_standing(plot,
                   one.measured->subject.variant +
                       (transfers == Transfers::counted ? " with transfers" : ""),
                   one, one.speed_up(baseline, transfers));
    }
  }
  if (has_curve(plot)) {
    const std::vector<Point>& points = plot.series.front().points;
    plot.series.push_back(
        {"break-even", {{points.front().x, 1}, {points.back().x, 1}}, Series::Look::limit});
  }
  return plot;
}

std::vector<Plot> plots_of_type(const std::vector<Standing>& all, const std::string& type,
                                bool on_cpu) {
  Plot rates = plot_by_order(type + ": rate", "", "FLOP/s");
  Plot work = plot_by_order(type + ": work a joule", "", "FLOP");
  for (const Standing& one : all) {
    const Measurement& measured = *one.measured;
    if ((one.type == "f64") != (type == "f64") || !measured.seconds) continue;
    const std::string name = measured.subject.variant + (one.type == type ? "" : " " + one.type);
    add_standing(rates, name, one, measured.flop_rate());
    if (measured.joules > 0) add_standing(work, name, one, measured.flops / *measured.joules);
  }
  if (on_cpu) return {rates, work, speed_up_plot(all, type, Baseline::serial)};
  return {rates, work, speed_up_plot(all, type, Baseline::blas),
          speed_up_plot(all, type, Baseline::serial)};
}

}  // namespace

void add_product_plots(Page& page, const GroupView& group) {
  if (!gemm::was_swept(group.result)) return;
  const std::vector<Standing> all =
      gemm::standings(group.measured, gemm::cpu_products(group.result, group.device.host));
  for (const std::string type : {"f32", "f64"}) {
    for (const Plot& plot : plots_of_type(all, type, group.device.spec.is_cpu())) {
      if (has_curve(plot)) page.plot(plot);
    }
  }
  page.begin_fold("Speed-ups, with and without transfers", all.size() <= 24);
  page.table(gemm::standing_rows(all), gemm::standing_alignment, 2);
  page.end_fold();
}

}  // namespace gpudyno
