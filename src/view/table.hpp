#pragma once

#include <optional>
#include <string>
#include <vector>

#include "view/terminal_text.hpp"

namespace gpudyno {

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
  std::optional<double> fill;  ///< On a page, the share of the cell that a bar covers.
};

using Row = std::vector<Cell>;

/// Lines of aligned columns, indented by two. `alignment` has an 'l' or an 'r' for each column.
/// Rows may be short, and a column that is empty throughout takes no room.
std::string render_table(const std::vector<Row>& rows, std::string_view alignment,
                         const Style& style);

/// The width of render_table's longest line.
std::size_t table_width(const std::vector<Row>& rows);

}  // namespace gpudyno
