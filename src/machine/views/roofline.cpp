#include "machine/views/roofline.hpp"

#include <algorithm>

#include "machine/benchmarks/description.hpp"
#include "machine/views/labels.hpp"

namespace gpudyno {
namespace {

double operations_per_byte(const Measurement& one) {
  const double bytes = one.bytes > 0 ? static_cast<double>(one.bytes) : traits_of(one).least_bytes;
  return bytes > 0 ? static_cast<double>(one.flops) / bytes : 0;
}

/// The fastest case of each variant and type; for a probe of intensity, of each intensity.
Series kernel_dots(const Measurements& cases) {
  std::map<std::string, const Measurement*> best;
  for (const Measurement* one : cases) {
    if (!one->seconds || operations_per_byte(*one) == 0) continue;
    const std::string intensity =
        traits_of(*one).dot_per_intensity ? std::to_string(operations_per_byte(*one)) : "";
    const Measurement*& kept = best[one->subject.variant + one->subject.text("type") + intensity];
    if (kept == nullptr || one->flop_rate() > kept->flop_rate()) kept = one;
  }
  Series dots{.name = cases.front()->subject.benchmark, .look = Series::Look::dots};
  for (const auto& [key, one] : best) {
    dots.points.push_back({operations_per_byte(*one), one->flop_rate(),
                           dots.name + " " + describe_case(one->subject)});
  }
  return dots;
}

}  // namespace

void add_roofline(Page& page, const Spec& spec, const Measurements& measured) {
  Plot plot{
      .title = "A kernel under the slope is bound by memory; one under the flat, by arithmetic",
      .x = {"operations per byte", "", Axis::Scale::log10},
      .y = {"", "FLOP/s", Axis::Scale::log10},
      .wide = true};
  double least = 0.1;
  double most = 1000;
  for (const Measurements& cases : by_benchmark(measured)) {
    if (traits_of(*cases.front()).end_to_end) continue;
    Series dots = kernel_dots(cases);
    for (const Point& point : dots.points) {
      least = std::min(least, point.x / 2);
      most = std::max(most, point.x * 2);
    }
    if (!dots.points.empty()) plot.series.push_back(std::move(dots));
  }
  const std::size_t kernels = plot.series.size();

  const auto add_roof = [&](const std::string& name, std::optional<double> bandwidth,
                            std::optional<double> peak, Series::Look look) {
    if (bandwidth.value_or(0) <= 0 || peak.value_or(0) <= 0) return;
    const auto under = [&](double x) { return Point{x, std::min(*peak, *bandwidth * x)}; };
    const double ridge = std::clamp(*peak / *bandwidth, least, most);
    plot.series.push_back({name, {under(least), under(ridge), under(most)}, look});
  };
  for (const char* type : {"f32", "f64"}) {
    add_roof(std::string("measured ") + type, measured_roof(measured, ""),
             measured_roof(measured, type), Series::Look::bare);
  }
  add_roof("rated f32", spec.rated.memory, spec.rated.operations.f32, Series::Look::limit);
  add_roof("rated f64", spec.rated.memory, spec.rated.operations.f64, Series::Look::limit);
  if (kernels == 0 || plot.series.size() == kernels) return;
  page.heading("Roofline", 3);
  page.plot(plot);
}

}  // namespace gpudyno
