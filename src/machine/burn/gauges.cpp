#include "machine/burn/gauges.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/units.hpp"
#include "view/table.hpp"

namespace gpudyno {
namespace {

std::string minutes_and_seconds(double seconds) {
  return formatted("{:.0f}:{:02.0f}", std::floor(seconds / 60), std::floor(std::fmod(seconds, 60)));
}

Row gauge_row(const Timeline& burn) {
  Row row{{burn.device}};
  if (burn.points.empty()) return row;
  const auto& [seconds, rate, reading] = burn.points.back();
  row.push_back(rate ? Cell{format_si(*rate, "FLOP/s"), Tone::strong} : Cell{"FAULT", Tone::bad});
  row.push_back({reading.clock_hz ? format_si(*reading.clock_hz, "Hz") : ""});
  row.push_back({reading.watts ? formatted("{:.0f} W", *reading.watts) : ""});
  row.push_back({reading.celsius ? formatted("{:.0f} °C", *reading.celsius) : ""});
  const std::string reasons = joined(reading.slowed_by, ", ");
  row.push_back({reasons, std::ranges::all_of(reading.slowed_by, is_usual_slowdown)
                              ? Tone::faint
                              : Tone::warning});
  return row;
}

}  // namespace

BurnGauges::BurnGauges(double total_seconds)
    : total_seconds_(total_seconds), terminal_(isatty(STDERR_FILENO) != 0) {}

BurnGauges::~BurnGauges() { clear(); }

void BurnGauges::show(double seconds, const std::vector<Timeline>& latest) {
  if (!terminal_) return;
  const Style style = Style::of(stderr);
  std::vector<Row> rows;
  rows.reserve(latest.size());
  for (const Timeline& burn : latest) rows.push_back(gauge_row(burn));
  const std::string text =
      formatted("{} {} of {}{}\n", style.paint(bar(seconds / total_seconds_, 24), Tone::good),
                minutes_and_seconds(seconds), minutes_and_seconds(total_seconds_),
                latest.empty() ? ", preparing" : "") +
      render_table(rows, "lrrrrl", style);
  clear();
  // Wrapping is off meanwhile: a line that wrapped could not be drawn over.
  std::fputs(("\x1b[?7l" + text + "\x1b[?7h").c_str(), stderr);
  lines_ = rows.size() + 1;
}

void BurnGauges::clear() {
  if (lines_ > 0) std::fputs(formatted("\r\x1b[{}A\x1b[J", lines_).c_str(), stderr);
  lines_ = 0;
}

}  // namespace gpudyno
