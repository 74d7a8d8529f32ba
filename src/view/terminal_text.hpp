// Text for a terminal: safe, coloured and measured.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace gpudyno {

enum class Tone : std::uint8_t { plain, strong, faint, good, warning, bad };

struct Style {
  bool colour = false;
  std::size_t columns = 110;

  /// Colour only on a terminal, and not under NO_COLOR.
  static Style of(std::FILE* stream);

  /// printable(text), in colour if there is any.
  [[nodiscard]] std::string paint(std::string_view text, Tone tone) const;
  /// Lines of whole words, each indented and ended.
  [[nodiscard]] std::string wrap(std::string_view text, std::size_t indent,
                                 Tone tone = Tone::plain) const;
};

/// Control characters become '?', so that a name from outside cannot steer the terminal.
std::string printable(std::string_view text);

/// In UTF-8 characters.
std::size_t text_width(std::string_view text);

/// A bar filled to `share`, from 0 to 1.
std::string bar(double share, int columns);

}  // namespace gpudyno
