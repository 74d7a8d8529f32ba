#include "view/progress.hpp"

#include <unistd.h>

#include "core/format.hpp"

namespace gpudyno {

Progress::Progress() : terminal_(isatty(STDERR_FILENO) != 0), style_(Style::of(stderr)) {}

Progress::~Progress() { clear(); }

void Progress::show(std::optional<double> share, std::string_view label) {
  const auto now = std::chrono::steady_clock::now();
  if (!terminal_ || (drawn_ && now - last_drawn_ < std::chrono::milliseconds(100))) return;
  // A line that wrapped could not be drawn over.
  constexpr int bar_columns = 12;
  const std::string gauge =
      share ? formatted("{} {:3.0f}% ", style_.paint(bar(*share, bar_columns), Tone::good),
                        100 * *share)
            : "";
  const std::string line =
      formatted("\r\x1b[K{}{:.{}}", gauge, printable(label), style_.columns - bar_columns - 7);
  std::fputs(line.c_str(), stderr);
  drawn_ = true;
  last_drawn_ = now;
}

void Progress::clear() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
  drawn_ = false;
}

}  // namespace gpudyno
