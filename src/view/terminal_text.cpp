#include "view/terminal_text.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "core/format.hpp"

namespace gpudyno {

Style Style::of(std::FILE* stream) {
  Style style;
  if (isatty(fileno(stream)) == 0) return style;
  const char* no_colour = std::getenv("NO_COLOR");
  style.colour = no_colour == nullptr || *no_colour == '\0';
  winsize size = {};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col >= 20) {
    style.columns = size.ws_col;
  }
  return style;
}

std::string Style::paint(std::string_view text, Tone tone) const {
  constexpr std::array codes{0, 1, 2, 32, 33, 31};
  if (!colour || tone == Tone::plain || text.empty()) return printable(text);
  return formatted("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), printable(text));
}

std::string Style::wrap(std::string_view text, std::size_t indent, Tone tone) const {
  const std::size_t width = std::min<std::size_t>(columns, 100) - indent;
  std::string lines;
  std::string line;
  const auto end_line = [&] {
    if (!line.empty()) lines += std::string(indent, ' ') + paint(line, tone) + "\n";
    line.clear();
  };
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (text_width(line) + 1 + text_width(word) > width) end_line();
    line += (line.empty() ? "" : " ") + word;
  }
  end_line();
  return lines;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    // U+0080 to U+009F are control characters too.
    if (byte >= 0x80 && byte < 0xa0 && safe.ends_with('\xc2')) {
      safe.back() = '?';
    } else {
      safe += byte < 0x20 || byte == 0x7f ? '?' : character;
    }
  }
  return safe;
}

std::size_t text_width(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string bar(double share, int columns) {
  const double filled = std::round(share * columns);
  std::string text;
  for (int column = 0; column < columns; ++column) text += column < filled ? "━" : "·";
  return text;
}

}  // namespace gpudyno
