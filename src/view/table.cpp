#include "view/table.hpp"

#include <algorithm>

namespace gpudyno {
namespace {

constexpr std::size_t column_gap = 2;

std::vector<std::size_t> column_widths(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], text_width(row[i].text));
    }
  }
  return widths;
}

}  // namespace

std::string render_table(const std::vector<Row>& rows, std::string_view alignment,
                         const Style& style) {
  const std::vector<std::size_t> widths = column_widths(rows);
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::size_t padding = widths[i] - text_width(row[i].text);
      const bool right = i < alignment.size() && alignment[i] == 'r';
      line.append(column_gap + (right ? padding : 0), ' ');
      line += style.paint(row[i].text, row[i].tone);
      line.append(right ? 0 : padding, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::size_t table_width(const std::vector<Row>& rows) {
  std::size_t total = 0;
  for (const std::size_t width : column_widths(rows)) total += width > 0 ? column_gap + width : 0;
  return total;
}

}  // namespace gpudyno
