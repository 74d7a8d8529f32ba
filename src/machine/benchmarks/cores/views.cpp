#include "machine/benchmarks/cores/views.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "embedded/core_map_js.hpp"
#include "machine/benchmarks/cores/map.hpp"
#include "machine/benchmarks/cores/ranking.hpp"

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
  for (std::size_t gpu = 0; gpu < stretch.spots.size(); ++gpu) {
    Cell& cell = rows[gpu + 2].emplace_back(Cell{"", Tone::good});
    for (std::size_t core = first; core < end; ++core) {
      const std::optional<CoreMap::Spot>& spot = stretch.spots[gpu][core];
      cell.text += glyph_for(spot);
      if (spot && spot->loss > 0) cell.tone = Tone::warning;
    }
  }
}

std::string render_map(const CoreMap& map, const Style& style) {
  constexpr std::size_t widest = 32;
  std::vector<Row> blank{{{"NUMA node", Tone::faint}}, {{"cores, by cache", Tone::faint}}};
  for (const std::string& gpu : map.gpus) blank.push_back({{gpu}});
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

Json spot_json(const std::optional<CoreMap::Spot>& spot) {
  if (!spot) return nullptr;
  return {{"time", format_seconds(spot->seconds)},
          {"loss", std::min(spot->loss, 1e3)},
          {"best", spot->best},
          {"near", spot->near}};
}

Json map_json(const CoreMap& map) {
  Json gpus = Json::array();
  for (const std::string& gpu : map.gpus) gpus.push_back(printable(gpu));
  Json stretches = Json::array();
  for (const CoreMap::Stretch& stretch : map.stretches) {
    Json cores = Json::array();
    for (std::size_t core = 0; core < stretch.cores.size(); ++core) {
      Json spots = Json::array();
      for (const auto& line : stretch.spots) spots.push_back(spot_json(line[core]));
      cores.push_back({{"core", stretch.cores[core]}, {"spots", spots}});
    }
    stretches.push_back({{"node", stretch.node}, {"cache", stretch.cache}, {"cores", cores}});
  }
  return {{"gpus", gpus}, {"stretches", stretches}};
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
    page.paragraph(map.differs ? "Green is tied with the GPU's best core, ★. The others show by "
                                 "how many percent they are slower."
                               : "No core is better than another.",
                   Tone::faint);
    page.script(embedded::core_map_js(), map_json(map));
  }
}

}  // namespace gpudyno
