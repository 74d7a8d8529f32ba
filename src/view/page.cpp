#include "view/page.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/format.hpp"
#include "core/version.hpp"
#include "embedded/chart_js.hpp"
#include "embedded/page_css.hpp"
#include "embedded/page_js.hpp"

namespace gpudyno {
namespace {

/// Safe between tags and in a quoted attribute.
std::string html_text(std::string_view text) {
  std::string safe;
  for (const char character : printable(text)) {
    const bool special = std::string_view("<>&\"'").find(character) != std::string_view::npos;
    safe += special ? formatted("&#{};", static_cast<int>(character)) : std::string(1, character);
  }
  return safe;
}

const char* tone_class(Tone tone) {
  constexpr std::array classes{"", "strong", "faint", "good", "warning", "bad"};
  return classes.at(static_cast<std::size_t>(tone));
}

std::string element(std::string_view tag, std::string_view text, Tone tone) {
  if (text.empty()) return "";
  return formatted("<{0} class=\"{1}\">{2}</{0}>\n", tag, tone_class(tone), html_text(text));
}

std::string table_cell(const Cell& cell, std::string_view tag, bool right) {
  const std::string fill =
      cell.fill ? formatted(" style=\"--fill:{:.1f}%\"", 100 * std::clamp(*cell.fill, 0.0, 1.0))
                : "";
  return formatted("<{0} class=\"{1}{2}\"{3}>{4}</{0}>", tag, tone_class(cell.tone),
                   right ? " right" : "", fill, html_text(cell.text));
}

Json axis_json(const Axis& axis) {
  constexpr std::array scales{"linear", "log10", "log2"};
  Json names = Json::array();
  for (const std::string& name : axis.names) names.push_back(printable(name));
  return {{"label", printable(axis.label)},
          {"unit", printable(axis.unit)},
          {"scale", scales.at(static_cast<std::size_t>(axis.scale))},
          {"fromZero", axis.from_zero},
          {"names", names}};
}

Json points_json(const Series& series) {
  Json points = Json::array();
  for (const Point& point : series.points) {
    if (!std::isfinite(point.x) || !std::isfinite(point.y)) continue;
    points.push_back({{"x", point.x}, {"y", point.y}});
    if (!point.label.empty()) points.back()["label"] = printable(point.label);
  }
  return points;
}

}  // namespace

Page::Page(std::string_view title) : title_(html_text(title)) { heading(title, 1); }

void Page::heading(std::string_view text, int level, Tone tone) {
  body_ += element(formatted("h{}", level), text, tone);
}

void Page::paragraph(std::string_view text, Tone tone) { body_ += element("p", text, tone); }

void Page::callout(std::string_view title, std::string_view message, std::string_view advice,
                   Tone tone, std::string_view entry) {
  const std::string link =
      entry.empty() ? "" : formatted("<a href=\"#{0}\">More on {0}</a>", html_text(entry));
  body_ += formatted("<aside class=\"{}\">{}{}{}{}</aside>\n", tone_class(tone),
                     element("b", title, tone), element("p", message, Tone::plain),
                     element("p", advice, Tone::faint), link);
}

void Page::entry(std::string_view name, const std::vector<std::string>& paragraphs) {
  body_ += formatted("<section id=\"{}\">{}", html_text(name), element("h3", name, Tone::plain));
  for (const std::string& text : paragraphs) paragraph(text);
  body_ += "</section>\n";
}

void Page::table(const std::vector<Row>& rows, std::string_view alignment, std::size_t title_rows) {
  if (rows.size() <= title_rows) return;
  body_ += "<div class=\"table\"><table>\n";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    body_ += "<tr>";
    for (std::size_t i = 0; i < rows[row].size(); ++i) {
      body_ += table_cell(rows[row][i], row < title_rows ? "th" : "td",
                          i < alignment.size() && alignment[i] == 'r');
    }
    body_ += "</tr>\n";
  }
  body_ += "</table></div>\n";
}

void Page::bars(const std::vector<Row>& rows) {
  body_ += "<div class=\"bars\">";
  table(rows, "", 0);
  body_ += "</div>\n";
}

void Page::facts(const std::vector<std::pair<std::string, std::string>>& lines) {
  body_ += "<dl>\n";
  for (const auto& [label, value] : lines) {
    body_ += formatted("<div><dt>{}</dt><dd>{}</dd></div>\n", html_text(label), html_text(value));
  }
  body_ += "</dl>\n";
}

void Page::plot(const Plot& plot) {
  constexpr std::array looks{"line", "dots", "limit", "bare"};
  Json series = Json::array();
  for (const Series& one : plot.series) {
    const Json points = points_json(one);
    if (points.empty()) continue;
    series.push_back({{"name", printable(one.name)},
                      {"look", looks.at(static_cast<std::size_t>(one.look))},
                      {"points", points}});
  }
  if (series.empty()) return;
  script("root.replaceWith(page.plot(data));", {{"title", printable(plot.title)},
                                                {"x", axis_json(plot.x)},
                                                {"y", axis_json(plot.y)},
                                                {"series", series},
                                                {"wide", plot.wide}});
}

void Page::begin_fold(std::string_view summary, bool open) {
  body_ += formatted("<details{}><summary>{}</summary>\n", open ? " open" : "", html_text(summary));
}

void Page::end_fold() { body_ += "</details>\n"; }

void Page::script(std::string_view source, const Json& data) {
  // In JSON a '<' can stand only inside a string, where the escape means the same.
  body_ += "<script type=\"application/json\">";
  for (const char character : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (character == '<') {
      body_ += "\\u003c";
    } else {
      body_ += character;
    }
  }
  body_ += formatted("</script><script>page.run((data, root) => {{\n{}\n}});</script>", source);
}

std::string Page::html() const {
  return formatted(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data: blob:;
  script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}</style>
<script>{}</script>
<script>{}</script>
</head>
<body><main>
{}<footer>gpudyno {}</footer>
</main></body>
</html>
)",
                   title_, embedded::page_css(), embedded::chart_js(), embedded::page_js(), body_,
                   version());
}

}  // namespace gpudyno
