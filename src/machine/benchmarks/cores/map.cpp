#include "machine/benchmarks/cores/map.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/format.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/cores/ranking.hpp"
#include "machine/views/labels.hpp"

namespace gpudyno {
namespace {

using Spots = std::map<int, CoreMap::Spot>;

Spots spots_of(const CoreRanking& ranking, const Measurements& measured) {
  Spots spots;
  const CoreTime& best = ranking.tied.front();
  for (const CoreTime& time : ranking.tied) spots[time.core] = {time.seconds.median};
  for (const CoreTime& time : ranking.slower) {
    spots[time.core] = {time.seconds.median,
                        std::max(0.0, time.seconds.median / best.seconds.median - 1)};
  }
  spots[best.core].best = !ranking.slower.empty();
  for (const Measurement* one : measured) {
    const auto spot = spots.find(static_cast<int>(one->subject.integer("core").value_or(-1)));
    if (spot != spots.end() && one->subject.integer("near") == 1) spot->second.near = true;
  }
  return spots;
}

CoreMap map_of(const Result& result, const std::vector<std::size_t>& devices,
               const std::vector<Measurements>& measured) {
  CoreMap map{result.devices[devices.front()].host};
  std::map<std::pair<int, int>, std::set<int>> groups;
  std::vector<Spots> gpus;
  for (const std::size_t device : devices) {
    const std::vector<CoreTime> times = core_times(measured[device]);
    if (times.size() < 2) continue;
    for (const CoreTime& time : times) groups[{time.node, time.cache}].insert(time.core);
    const CoreRanking ranking = rank_cores(times);
    map.differs = map.differs || !ranking.slower.empty();
    map.gpus.push_back(result.devices[device].spec.id);
    gpus.push_back(spots_of(ranking, measured[device]));
  }
  for (const auto& [place, cores] : groups) {
    CoreMap::Stretch stretch{place.first, place.second, {cores.begin(), cores.end()}};
    for (const Spots& spots : gpus) {
      auto& line = stretch.spots.emplace_back();
      for (const int core : cores)
        line.push_back(spots.contains(core) ? std::optional(spots.at(core)) : std::nullopt);
    }
    map.stretches.push_back(std::move(stretch));
  }
  return map;
}

Row core_row(const Measurement& example, const std::vector<CoreTime>& times) {
  const Subject& subject = example.subject;
  Row row{{subject.benchmark},
          {subject.variant + ", " + format_param("bytes", subject.integer("bytes").value_or(0))}};
  if (times.empty()) {
    row.insert(row.end(),
               {{describe_status(example.status), Tone::faint}, {}, {example.reason, Tone::faint}});
    return row;
  }
  const auto [fastest, slowest] =
      std::ranges::minmax(times, {}, [](const CoreTime& time) { return time.seconds.median; });
  for (const CoreTime& time : {fastest, slowest}) {
    Measurement shown = example;
    shown.seconds = time.seconds;
    row.push_back({format_figure(shown, shown.figure())});
  }
  const CoreRanking ranking = rank_cores(times);
  if (ranking.slower.empty()) {
    row.push_back({"no core differs", Tone::faint});
  } else {
    row.push_back({formatted("{} of {} cores {} slower, by up to {}", ranking.slower.size(),
                             times.size(), ranking.slower.size() == 1 ? "is" : "are",
                             format_share(ranking.cost_of_worst()))});
  }
  return row;
}

}  // namespace

std::vector<CoreMap> core_maps(const Result& result, std::size_t most) {
  const std::vector<Measurements> measured = measurements_by_device(result);
  std::map<std::string_view, std::vector<std::size_t>> hosts;
  for (std::size_t i = 0; i < result.devices.size(); ++i)
    hosts[result.devices[i].host].push_back(i);
  const bool in_full = std::ranges::count(result.series, core_round_trip) > 0;
  std::vector<CoreMap> maps;
  for (const auto& [host, devices] : hosts) {
    if (maps.size() == most) break;
    CoreMap map = map_of(result, devices, measured);
    if (!map.gpus.empty() && (in_full || map.differs)) maps.push_back(std::move(map));
  }
  return maps;
}

std::vector<Row> core_rows(const Measurements& measured, const Result& result) {
  std::vector<Row> rows(1);
  for (const char* title : {"from each core", "case", "fastest", "slowest", ""})
    rows.front().push_back({title, Tone::faint});
  std::vector<std::pair<std::string, std::string>> order;
  std::map<std::pair<std::string, std::string>, Measurements> probes;
  for (const Measurement* one : measured) {
    if (one->subject.group() != "cores" || !one->subject.integer("core")) continue;
    if (std::ranges::count(result.series, one->subject.benchmark) == 0) continue;
    const std::pair key(one->subject.benchmark, one->subject.variant);
    if (!probes.contains(key)) order.push_back(key);
    probes[key].push_back(one);
  }
  for (const auto& key : order) {
    const Measurements& cases = probes.at(key);
    rows.push_back(core_row(*cases.back(), core_times(cases, key.first, key.second)));
  }
  return rows;
}

}  // namespace gpudyno
