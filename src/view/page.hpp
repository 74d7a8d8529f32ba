// One HTML file that works offline. Whatever is passed as text stays text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/json_fwd.hpp"
#include "view/table.hpp"

namespace gpudyno {

struct Axis {
  enum class Scale : std::uint8_t { linear, log10, log2 };

  std::string label;
  std::string unit;  ///< Ticks get a prefix from n to P; "B" counts in powers of two.
  Scale scale = Scale::linear;
  bool from_zero = false;
  std::vector<std::string> names;  ///< If any, they stand at 0, 1, 2... in place of numbers.
};

struct Point {
  double x = 0;
  double y = 0;
  std::string label;  ///< Shown when it is pointed at.
};

struct Series {
  /// A limit is a dashed line. A bare line has no marks at its points.
  enum class Look : std::uint8_t { line, dots, limit, bare };

  std::string name;
  std::vector<Point> points;
  Look look = Look::line;
};

struct Plot {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
  bool wide = false;  ///< It takes a row for itself.
};

/// Built from top to bottom. Only plots and scripts need JavaScript.
class Page {
 public:
  explicit Page(std::string_view title);

  /// Level 1 is the title's.
  void heading(std::string_view text, int level = 2, Tone tone = Tone::plain);
  void paragraph(std::string_view text, Tone tone = Tone::plain);
  /// A box with a coloured edge: a title, a message and a fainter line of advice. It links to
  /// the `entry` of that name, if one is given.
  void callout(std::string_view title, std::string_view message, std::string_view advice, Tone tone,
               std::string_view entry = "");
  /// A term and what it means, under an anchor of that name.
  void entry(std::string_view name, const std::vector<std::string>& paragraphs);
  /// `alignment` is as for render_table. A wide table scrolls by itself.
  void table(const std::vector<Row>& rows, std::string_view alignment, std::size_t title_rows = 1);
  /// A table without titles whose filled cells take all the room that is left.
  void bars(const std::vector<Row>& rows);
  /// Labels and their values, in as many columns as fit.
  void facts(const std::vector<std::pair<std::string, std::string>>& lines);
  /// Plots that follow each other stand side by side where there is room. One with no point is
  /// left out.
  void plot(const Plot& plot);

  /// What comes before end_fold() can be folded away under `summary`.
  void begin_fold(std::string_view summary, bool open = false);
  void end_fold();

  /// Runs `source`, which must be our own, as the body of a function of `data`
  /// and `root`, an empty element at this place. It may use what page.js defines.
  void script(std::string_view source, const Json& data);

  [[nodiscard]] std::string html() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace gpudyno
