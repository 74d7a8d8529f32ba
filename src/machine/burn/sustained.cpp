#include "machine/burn/sustained.hpp"

#include <algorithm>
#include <map>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

/// Weighted by the time that each point has between `from` and `to`.
std::optional<double> mean_between(const Timeline& burn, double from, double to, auto value_of) {
  double sum = 0;
  double seconds = 0;
  double start = 0;
  for (const TimelinePoint& point : burn.points) {
    const double overlap = std::min(point.seconds, to) - std::max(start, from);
    start = point.seconds;
    const std::optional<double> value = value_of(point);
    if (overlap <= 0 || !value) continue;
    sum += *value * overlap;
    seconds += overlap;
  }
  return seconds > 0 ? std::optional(sum / seconds) : std::nullopt;
}

double share_slowed_by(const Timeline& burn, double from, double to, const std::string& reason) {
  const auto held = [&](const TimelinePoint& point) {
    return std::optional<double>(std::ranges::count(point.reading.slowed_by, reason));
  };
  return mean_between(burn, from, to, held).value_or(0);
}

std::set<std::string> lasting_reasons(const Timeline& burn, double from, double to) {
  std::set<std::string> reasons;
  for (const TimelinePoint& point : burn.points) {
    reasons.insert(point.reading.slowed_by.begin(), point.reading.slowed_by.end());
  }
  std::erase_if(reasons, [&](const std::string& reason) {
    return share_slowed_by(burn, from, to, reason) <= 0.5;
  });
  return reasons;
}

std::string describe_throttling(const Timeline& burn, const std::optional<Sensors>& sensors) {
  static const std::map<std::string, std::string> words{
      {slowdown::power_cap, "its power limit"},
      {slowdown::thermal, "heat"},
      {slowdown::hardware, "the hardware slowdown"},
      {slowdown::hardware_thermal, "the hardware's heat protection"},
      {slowdown::power_brake, "the power brake"},
      {slowdown::board_limit, "a limit of its board"},
      {slowdown::reliability, "its highest safe voltage"}};
  if (!sensors || sensors->slowed_seconds.empty() || burn.points.empty()) return "";
  const double end = burn.points.back().seconds;
  std::vector<std::string> parts;
  for (const auto& [reason, seconds] : sensors->slowed_seconds) {
    // The sensors' count is the finer, but once merged it holds the time of other commands too.
    const double share = std::min(seconds / end, share_slowed_by(burn, 0, end, reason));
    if (share <= 0) continue;
    parts.push_back(formatted("by {} for {} of the time",
                              words.contains(reason) ? words.at(reason) : reason,
                              format_share(share)));
  }
  return parts.empty() ? "It was never throttled."
                       : "It was throttled " + joined(parts, " and ") + ".";
}

std::string describe_state(const Sustained& held) {
  std::vector<std::string> parts;
  if (held.clock_hz) parts.push_back(format_si(*held.clock_hz, "Hz"));
  if (held.celsius) parts.push_back(formatted("{:.0f} °C", *held.celsius));
  if (held.watts) parts.push_back(formatted("{:.0f} W", *held.watts));
  if (parts.empty()) return "";
  const bool efficiency = held.rate && held.watts.value_or(0) > 0;
  return formatted(
      "It settled at {}{}.", joined(parts, ", "),
      efficiency ? ": " + format_si(*held.rate / *held.watts, "FLOP") + " per joule" : "");
}

}  // namespace

Sustained sustained_in(const Timeline& burn) {
  const double end = burn.points.empty() ? 0 : burn.points.back().seconds;
  const double first = end >= 120 ? 60 : end / 4;
  const auto rate = [](const TimelinePoint& point) { return point.flop_rate; };
  const auto late = [&](std::optional<double> Reading::* member) {
    return mean_between(burn, end / 2, end,
                        [&](const TimelinePoint& point) { return point.reading.*member; });
  };
  return {.seconds = end,
          .first_seconds = first,
          .first_rate = mean_between(burn, 0, first, rate),
          .rate = mean_between(burn, end / 2, end, rate),
          .watts = late(&Reading::watts),
          .clock_hz = late(&Reading::clock_hz),
          .celsius = late(&Reading::celsius),
          .held_by = lasting_reasons(burn, end / 2, end)};
}

std::string describe_burn(const Timeline& burn, const std::optional<Sensors>& sensors) {
  const Sustained held = sustained_in(burn);
  std::vector<std::string> sentences;
  if (held.first_rate.value_or(0) > 0 && held.rate) {
    sentences.push_back(
        formatted("It gave {} in the first {} and sustained {} ({}) in the second half.",
                  format_si(*held.first_rate, "FLOP/s"),
                  held.first_seconds == 60 ? "minute" : format_seconds(held.first_seconds),
                  format_si(*held.rate, "FLOP/s"), format_share(*held.rate / *held.first_rate)));
  }
  sentences.push_back(describe_state(held));
  sentences.push_back(describe_throttling(burn, sensors));
  sentences.push_back(formatted("In {}, {} {} checked, and {} of memory {} times.",
                                format_seconds(held.seconds), count_of(burn.rounds, "GEMM"),
                                burn.rounds == 1 ? "was" : "were", format_bytes(burn.memory_bytes),
                                format_number(burn.memory_passes)));
  std::erase(sentences, "");
  return joined(sentences, " ");
}

}  // namespace gpudyno
