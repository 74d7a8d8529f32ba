#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/groups.hpp"
#include "machine/burn/sustained.hpp"
#include "machine/views/groups.hpp"

namespace gpudyno {
namespace {

Plot timeline_plot(const std::string& title, const std::string& unit, const Timeline& burn,
                   const auto& value_of) {
  Series line{.name = title};
  for (const TimelinePoint& point : burn.points) {
    if (const std::optional<double> value = value_of(point))
      line.points.push_back({point.seconds, *value});
  }
  return {title,
          {"seconds", "", Axis::Scale::linear, true},
          {"", unit, Axis::Scale::linear, true},
          {line}};
}

void add_level(Plot& plot, const std::string& name, std::optional<double> level) {
  const std::vector<Point>& points = plot.series.front().points;
  if (!level || points.empty()) return;
  const double end = points.back().x;
  plot.series.push_back({name, {{0, *level}, {end, *level}}, Series::Look::limit});
}

/// The power cap is left out: it holds nearly every GPU in a burn.
void mark_slowdowns(Plot& plot, const Timeline& burn) {
  std::map<std::string, std::vector<Point>> marks;
  for (const TimelinePoint& point : burn.points) {
    for (const std::string& reason : point.reading.slowed_by) {
      if (is_usual_slowdown(reason) || !point.reading.clock_hz) continue;
      marks[reason].push_back({point.seconds, *point.reading.clock_hz});
    }
  }
  for (const auto& [reason, points] : marks)
    plot.series.push_back({reason, points, Series::Look::dots});
}

void add_timeline(Page& page, const DeviceRecord& device, const Timeline& burn) {
  using At = const TimelinePoint&;
  Plot rate = timeline_plot("Rate", "FLOP/s", burn, [](At point) { return point.flop_rate; });
  Series& wrong = rate.series.emplace_back(Series{"wrong GEMMs", {}, Series::Look::dots});
  for (At point : burn.points) {
    if (!point.flop_rate) wrong.points.push_back({point.seconds, 0});
  }
  page.plot(rate);

  Plot clock = timeline_plot("Clock", "Hz", burn, [](At point) { return point.reading.clock_hz; });
  add_level(clock, "rated", device.spec.clock_hz);
  mark_slowdowns(clock, burn);
  page.plot(clock);

  Plot power = timeline_plot("Power", "W", burn, [](At point) { return point.reading.watts; });
  add_level(power, "limit", device.sensors ? device.sensors->power_limit_watts : std::nullopt);
  page.plot(power);

  page.plot(
      timeline_plot("Temperature", "°C", burn, [](At point) { return point.reading.celsius; }));
}

void add_burn_plots(Page& page, const GroupView& group) {
  for (const Timeline& burn : group.result.timelines) {
    if (burn.host == group.device.host && burn.device == group.device.spec.id) {
      add_timeline(page, group.device, burn);
    }
  }
}

Traits burn_traits(const Measurement& one) {
  if (one.subject.benchmark == "burn.types") return {.noise = 0.1};
  return {.steady = one.subject.benchmark == "burn.multiply", .type_follows_device = true};
}

Sentences burn_note(const NoteSource& source) {
  if (source.timeline == nullptr) return {};
  return {describe_burn(*source.timeline, source.device.sensors)};
}

}  // namespace

Description burn_description() {
  return {.group = "burn", .traits = burn_traits, .notes = burn_note, .add_plots = add_burn_plots};
}

}  // namespace gpudyno
