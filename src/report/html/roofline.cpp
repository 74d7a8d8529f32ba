#include "report/html/roofline.hpp"

#include <algorithm>

#include "report/labels.hpp"

namespace gpudyno {
namespace {

std::optional<double> best_figure(const Measurements& measured, const std::string& benchmark,
                                  const std::string& type) {
  std::optional<double> best;
  for (const Measurement* one : measured) {
    if (one->seconds && one->subject.benchmark == benchmark && one->subject.text("type") == type) {
      keep_highest<double>(best, one->figure());
    }
  }
  return best;
}

/// A matrix product declares no traffic, so it gets the least possible: each element once.
double operations_a_byte(const Measurement& one) {
  auto bytes = static_cast<double>(one.bytes);
  const std::string type = one.subject.text("type");
  if (bytes == 0 && one.subject.benchmark == "gemm.multiply" && (type == "f32" || type == "f64")) {
    const auto size = [&](const char* name) {
      return static_cast<double>(one.subject.integer(name).value_or(0));
    };
    bytes = (type == "f32" ? 4 : 8) *
            (size("m") * size("k") + size("k") * size("n") + size("m") * size("n"));
  }
  return bytes > 0 ? static_cast<double>(one.flops) / bytes : 0;
}

/// The fastest case of each variant and type; for a probe of intensity, of each intensity.
Series kernel_dots(const Measurements& cases) {
  std::map<std::string, const Measurement*> best;
  for (const Measurement* one : cases) {
    if (!one->seconds || operations_a_byte(*one) == 0) continue;
    const std::string intensity =
        one->subject.group() == "precision" ? std::to_string(operations_a_byte(*one)) : "";
    const Measurement*& kept = best[one->subject.variant + one->subject.text("type") + intensity];
    if (kept == nullptr || one->flop_rate() > kept->flop_rate()) kept = one;
  }
  Series dots{.name = cases.front()->subject.benchmark, .look = Series::Look::dots};
  for (const auto& [key, one] : best) {
    dots.points.push_back(
        {operations_a_byte(*one), one->flop_rate(), dots.name + " " + describe_case(one->subject)});
  }
  return dots;
}

}  // namespace

void add_roofline(Page& page, const Spec& spec, const Measurements& measured) {
  Plot plot{
      .title = "A kernel under the slope is bound by memory; one under the flat, by arithmetic",
      .x = {"operations a byte", "", Axis::Scale::log10},
      .y = {"", "FLOP/s", Axis::Scale::log10},
      .wide = true};
  double least = 0.1;
  double most = 1000;
  for (const Measurements& cases : by_benchmark(measured)) {
    // These are timed from end to end, so the link binds them.
    const std::string group = cases.front()->subject.group();
    if (group == "offload" || group == "cores" || group == "hybrid") continue;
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
  std::optional<double> bandwidth;
  for (const char* benchmark : {"memory.read", "memory.copy", "memory.triad"}) {
    keep_highest(bandwidth, best_figure(measured, benchmark, ""));
  }
  for (const char* type : {"f32", "f64"}) {
    add_roof(std::string("measured ") + type, bandwidth,
             best_figure(measured, "arithmetic.fma", type), Series::Look::bare);
  }
  add_roof("rated f32", spec.rated.memory, spec.rated.operations.f32, Series::Look::limit);
  add_roof("rated f64", spec.rated.memory, spec.rated.operations.f64, Series::Look::limit);
  if (kernels == 0 || plot.series.size() == kernels) return;
  page.heading("Roofline", 3);
  page.plot(plot);
}

}  // namespace gpudyno
