#include "report/cores/views.hpp"

#include <algorithm>

#include "analysis/core_ranking.hpp"
#include "core/format.hpp"
#include "core/units.hpp"
#include "embedded/core_map_js.hpp"
#include "report/cores/map.hpp"

namespace gpudyno {
namespace {

std::string map_title(const Result& result, const CoreMap& map) {
  return "Round trip from each core" + (result.hosts.size() > 1 ? " of " + map.host : "");
}

const char* glyph_for(const std::optional<CoreMap::Spot>& spot) {
  if (!spot) return "?";
  if (spot->best) return "*";
  if (spot->loss == 0) return "·";
  if (spot->loss < 0.1) return "░";
  return spot->loss < 0.25 ? "▒" : "█";
}

/// Some of the cores of a stretch, as one more column.
void append_cores(std::vector<Row>& rows, const CoreMap::Stretch& stretch, std::size_t first,
                  std::size_t end) {
  const auto at = [&](std::size_t place) {
    return stretch.cores.begin() + static_cast<std::ptrdiff_t>(place);
  };
  std::string cores = number_ranges({at(first), at(end)});
  if (cores.size() > std::max<std::size_t>(9, end - first))
    cores = formatted("{}..{}", *at(first), *at(end - 1));
  rows[0].push_back({std::to_string(stretch.node), Tone::faint});
  rows[1].push_back({cores, Tone::faint});
  for (std::size_t card = 0; card < stretch.spots.size(); ++card) {
    Cell& cell = rows[card + 2].emplace_back(Cell{"", Tone::good});
    for (std::size_t core = first; core < end; ++core) {
      const std::optional<CoreMap::Spot>& spot = stretch.spots[card][core];
      cell.text += glyph_for(spot);
      if (spot && spot->loss > 0) cell.tone = Tone::warning;
    }
  }
}

std::string render_map(const CoreMap& map, const Style& style) {
  constexpr std::size_t widest = 32;
  std::vector<Row> blank{{{"NUMA node", Tone::faint}}, {{"cores, by cache", Tone::faint}}};
  for (const std::string& card : map.cards) blank.push_back({{card}});
  std::string text;
  std::vector<Row> rows = blank;
  const auto flush = [&] { text += render_table(rows, std::string(rows[0].size(), 'l'), style); };
  for (const CoreMap::Stretch& stretch : map.stretches) {
    for (std::size_t first = 0; first < stretch.cores.size(); first += widest) {
      const std::size_t end = std::min(first + widest, stretch.cores.size());
      std::vector<Row> wider = rows;
      append_cores(wider, stretch, first, end);
      if (table_width(wider) > style.columns && rows[0].size() > 1) {
        flush();
        text += "\n";
        append_cores(wider = blank, stretch, first, end);
      }
      rows = std::move(wider);
    }
  }
  flush();
  return text +
         style.wrap(
             map.differs
                 ? "* the best core, · tied with it; slower by ░ under 10%, ▒ under 25%, █ more"
                 : "· all are tied",
             2, Tone::faint);
}

std::string spot_json(const std::optional<CoreMap::Spot>& spot) {
  if (!spot) return "null";
  return formatted(R"({{"time":"{}","loss":{:.4f},"best":{},"near":{}}})",
                   format_seconds(spot->seconds), std::min(spot->loss, 1e3), spot->best,
                   spot->near);
}

std::string map_json(const CoreMap& map) {
  std::vector<std::string> cards;
  cards.reserve(map.cards.size());
  for (const std::string& card : map.cards) cards.push_back(json_text(card));
  std::vector<std::string> stretches;
  for (const CoreMap::Stretch& stretch : map.stretches) {
    std::vector<std::string> cores;
    for (std::size_t core = 0; core < stretch.cores.size(); ++core) {
      std::vector<std::string> spots;
      spots.reserve(stretch.spots.size());
      for (const auto& line : stretch.spots) spots.push_back(spot_json(line[core]));
      cores.push_back(
          formatted(R"({{"core":{},"spots":[{}]}})", stretch.cores[core], joined(spots, ",")));
    }
    stretches.push_back(formatted(R"({{"node":{},"cache":{},"cores":[{}]}})", stretch.node,
                                  stretch.cache, joined(cores, ",")));
  }
  return formatted(R"({{"cards":[{}],"stretches":[{}]}})", joined(cards, ","),
                   joined(stretches, ","));
}

}  // namespace

std::string render_core_maps(const Result& result, const Style& style) {
  std::string text;
  for (const CoreMap& map : core_maps(result, 4)) {
    text +=
        "\n" + style.paint(map_title(result, map), Tone::strong) + "\n" + render_map(map, style);
  }
  return text;
}

void add_core_maps(Page& page, const Result& result) {
  for (const CoreMap& map : core_maps(result, 8)) {
    page.heading(map_title(result, map));
    page.paragraph(map.differs ? "Green is tied with the card's best core, ★. The others show by "
                                 "how many percent they are slower."
                               : "No core is better than another.",
                   Tone::faint);
    page.script(embedded::core_map_js(), map_json(map));
  }
}

}  // namespace gpudyno
