#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/gemm/table.hpp"
#include "machine/benchmarks/groups.hpp"
#include "machine/views/groups.hpp"

namespace gpudyno {
namespace {

using gemm::Baseline;
using gemm::Standing;
using gemm::Transfers;

/// Other shapes stand at the size of the square with as many operations.
void add_standing(Plot& plot, const std::string& name, const Standing& one,
                  std::optional<double> y) {
  if (y.value_or(0) <= 0) return;
  auto series = std::ranges::find(plot.series, name, &Series::name);
  if (series == plot.series.end()) series = plot.series.insert(series, {name});
  const Point point{std::round(std::cbrt(one.shape.flops() / 2)), *y,
                    name + ", size " + to_string(one.shape)};
  series->points.insert(std::ranges::upper_bound(series->points, point.x, {}, &Point::x), point);
}

Plot plot_by_size(const std::string& title, const std::string& label, const std::string& unit) {
  return {.title = title,
          .x = {"size", "", Axis::Scale::log10},
          .y = {label, unit, Axis::Scale::log10}};
}

bool has_curve(const Plot& plot) {
  return std::ranges::any_of(plot.series, [](const Series& one) { return one.points.size() > 1; });
}

Plot speed_up_plot(const std::vector<Standing>& all, const std::string& type, Baseline baseline) {
  Plot plot = plot_by_size(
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
  Plot rates = plot_by_size(type + ": rate", "", "FLOP/s");
  Plot work = plot_by_size(type + ": work per joule", "", "FLOP");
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

void add_gemm_plots(Page& page, const GroupView& group) {
  if (!gemm::ran_in_full(group.result)) return;
  const std::vector<Standing> all =
      gemm::standings(group.measured, gemm::cpu_gemms(group.result, group.device.host));
  for (const std::string type : {"f32", "f64"}) {
    for (const Plot& plot : plots_of_type(all, type, group.device.spec.is_cpu())) {
      if (has_curve(plot)) page.plot(plot);
    }
  }
  page.begin_fold("Speed-ups, with and without transfers", all.size() <= 24);
  page.table(gemm::standing_rows(all), gemm::standing_alignment, 2);
  page.end_fold();
}

/// The share of its peak that a GEMM reaches at least. 0 for the variants that are lessons, and for
/// sizes that memory bounds or that tensor cores cannot take.
double sound_gemm_share(const Subject& subject, const gemm::Shape& shape) {
  const std::string type = subject.text("type");
  const std::uint64_t shortest = std::min({shape.m, shape.n, shape.k});
  if (type != "f32" && type != "f64") {
    return shortest >= 2000 && (shape.m | shape.n | shape.k) % 8 == 0 ? 0.25 : 0;
  }
  if (shortest < 500) return 0;
  // An H100 does 77% in f32, and GeForce GPUs about 60%. Small sizes start and end more often.
  const double share = shortest >= 2000 ? 0.45 : 0.3;
  if (subject.variant == "vendor") return share;
  return subject.variant == "tuned" ? 0.7 * share : 0;
}

Traits gemm_traits(const Measurement& one) {
  // GEMMs meet the power limit in one run and not in the next.
  Traits traits{.noise = 0.1, .about_operations = true};
  const std::string type = one.subject.text("type");
  const std::optional<gemm::Shape> shape = gemm::Shape::of(one.subject.params);
  if (!shape || one.subject.benchmark != "gemm.multiply") return traits;
  traits.sound_share = sound_gemm_share(one.subject, *shape);
  if (traits.sound_share > 0) traits.bound = Bound::gemm;
  traits.tiles = static_cast<double>(ceil_div(shape->m, 128) * ceil_div(shape->n, 128));
  if (type == "f32" || type == "f64") {
    traits.least_bytes = (type == "f32" ? 4.0 : 8.0) *
                         static_cast<double>(shape->input_elements() + shape->output_elements());
  }
  return traits;
}

Sentences gemm_notes(const NoteSource& source) {
  return gemm::describe_gemms(source.device.spec, source.timed, source.cpu);
}

std::string render_gemm_table(const GroupView& view, const Style& style) {
  return gemm::render_gemms(view.result, view.device, view.measured, style);
}

std::string take_matrix_size(Params& params) {
  const std::optional<gemm::Shape> shape = gemm::Shape::of(params);
  if (!shape) return "";
  for (const auto& [name, value] : shape->params()) params.erase(name);
  return "size " + to_string(*shape);
}

}  // namespace

Description gemm_description() {
  return {.group = "gemm",
          .traits = gemm_traits,
          .notes = gemm_notes,
          .add_plots = add_gemm_plots,
          .render_table = render_gemm_table,
          .table_holds_all = gemm::ran_in_full,
          .take_size = take_matrix_size};
}

}  // namespace gpudyno
