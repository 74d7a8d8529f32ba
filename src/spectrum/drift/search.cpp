#include "spectrum/drift/search.hpp"

#include <algorithm>
#include <limits>

#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "device/staging/staging_lane.hpp"
#include "spectrum/drift/hunt.hpp"
#include "spectrum/drift/stack.hpp"
#include "spectrum/fft/setup.hpp"
#include "spectrum/stream/ring.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr int floats_in_tile = 1 << 22;
constexpr std::size_t tile_chunk_bytes = MiB;
constexpr std::size_t most_gpu_hunters = 16;
constexpr std::uint64_t hunters_host_bytes = 3700 * MiB;
/// For fitting each line, and trying it at several widths.
constexpr double trials_per_path = 4;

/// Gamma's tail has long become the normal one there.
double path_terms(const TreeShape& shape) { return std::min(shape.terms * shape.rows, 1e6); }

double snr_by_chance(const TreeShape& shape, double chance) {
  return (noise_level(path_terms(shape), std::min(chance, 0.01)) - 1) *
         std::sqrt(path_terms(shape));
}

double trials_in(const Sheet& sheet) {
  return trials_per_path * sheet.columns * sheet.shape.paths();
}

/// A path of the tree holds 60% or more of a line's SNR. Noise must seldom pass the bar all the
/// same, since each path that does costs a hunt.
float tree_bar(const TreeShape& shape, double starts, double snr) {
  const double seldom = snr_by_chance(shape, std::max(2e-5, 3 / starts) / shape.paths());
  return static_cast<float>(std::min(std::max(0.6 * std::min(snr, 16.0), seldom), 0.85 * snr));
}

int multiple_below(std::int64_t value, int step) {
  return static_cast<int>(value - (value % step + step) % step);
}

/// Whole cells of noise that hold all that a hunt from those starts looks at, as first and end.
std::pair<int, int> columns_around(const TreeShape& shape, int first, int end, int columns) {
  const int cell = 1 << shape.log2_cell;
  const std::int64_t margin =
      shape.reach() + stack_reach(shape.smeared ? shape.steepest() : 1) + cell / 2;
  return {multiple_below(std::clamp<std::int64_t>(first - margin, 0, columns - 1), cell),
          multiple_below(
              std::min<std::int64_t>(std::max<std::int64_t>(end + margin, 1), columns) + cell - 1,
              cell)};
}

DriftSignal signal_of(const ScanFacts& facts, const Sheet& sheet, const Catch& found) {
  const double row_seconds = facts.header.row_seconds;
  const Track& track = found.track;
  return {.frequency_hz = sheet.first_hz +
                          facts.step_hz() * track.at(found.first_row - (found.momentary ? 0 : 0.5)),
          .time_s = sheet.start_seconds + found.first_row * row_seconds,
          .drift_hz_s = track.slope * facts.unit_drift() + 0.0,  // Never a negative zero.
          .snr = found.snr,
          .duration_s = (found.end_row - found.first_row) * row_seconds,
          .width_hz = std::max(track.width, 1.0) * std::abs(facts.step_hz())};
}

/// DC is found and taken out as any carrier is, with what a window or an offset lets leak from it.
bool stays_at_dc(const ScanFacts& facts, const Sheet& sheet, const Catch& found) {
  const auto period = static_cast<double>(facts.header.coarse_width.value_or(4 * max_length));
  const auto near = [&](int row) {
    const double away = std::remainder(found.track.at(row) - sheet.dc.value_or(0), period);
    return std::abs(away) <= std::min(2 + found.track.width / 2, period / 16);
  };
  return sheet.dc && near(found.first_row) && near(found.end_row - 1);
}

/// Whether the sheet was de-chirped for that slope, or is the last one on its side.
bool suits(const Scan& scan, const Sheet& sheet, double slope) {
  const int furthest = scan.sheets.back().chirp;
  return std::abs(std::clamp<double>(slope, -furthest, furthest) - sheet.chirp) <= 1.25;
}

}  // namespace

/// The signals that start in its own columns are its to report. It searches as far beyond them as a
/// path reaches, to take out what its own paths would cross.
struct DriftSearch::SheetTile {
  int own_first = 0;
  int own_end = 0;
  StartRun starts;
  int first = 0;  // Of the columns that it holds.
  int end = 0;
  std::vector<Catch> catches;

  void hunt(Hunter& hunter, const TreeShape& shape, double snr, int origin,
            std::vector<StartRun> runs) {
    for (StartRun& run : runs) run.first -= origin;
    for (Catch& one : hunter.hunt(shape, snr, runs)) {
      one.track.start += origin;
      // One that starts on the border is reported twice, and then joined.
      const double slack = one.burst ? 0 : 8 + one.track.width;
      const double start = one.track.at(one.burst ? one.first_row : 0);
      if (start >= own_first - slack && start < own_end + slack) catches.push_back(one);
    }
  }
};

struct DriftSearch::TileWorker {
  TileWorker(Device& device, Span pinned) : powers(device), keys(device) {
    if (device.spec().is_cpu()) return;
    upload.emplace(device.make_queue(), pinned);
    tree.emplace(device, upload->queue());
  }

  Plane fetch(Scan& scan, int rows, int first, int end) {
    if (scan.resident().values != nullptr) return scan.resident().part(first, end - first);
    const auto width = static_cast<std::size_t>(end - first);
    const Plane plane{powers.take<float>(rows * width).data(), width, rows, end - first};
    const int room = static_cast<int>(upload->chunk().bytes / sizeof(float));
    const int rows_at_once = std::max(room / plane.columns, 1);
    for (int row = 0; row < rows; row += rows_at_once) {
      for (int done = 0; done < plane.columns; done += room) {
        const int count = std::min(room, plane.columns - done);
        const Plane piece{upload->chunk().pointer<float>(), static_cast<std::size_t>(count),
                          std::min(rows_at_once, rows - row), count};
        scan.read(row, first + done, piece);
        upload->send({plane.row(row) + done, 0, piece.rows * piece.pitch * sizeof(float)});
      }
    }
    return plane;
  }

  Hunter hunter;
  // These serve a GPU only.
  std::optional<StagingLane> upload;
  std::optional<TreeSearch> tree;
  ScratchBuffer powers;
  ScratchBuffer keys;
};

void ScanFinds::move_to(std::size_t scan, const ScanFacts& facts) {
  for (std::vector<DriftSignal>* list : {&signals, &bursts}) {
    for (DriftSignal& one : *list) {
      one.time_s += facts.start_seconds;
      one.scan = scan;
    }
  }
}

double default_drift_snr(const Scan& scan) {
  double trials = 0;
  for (const Sheet& sheet : scan.sheets) trials += trials_in(sheet);
  const Sheet& shortest = *std::ranges::min_element(
      scan.sheets, {}, [](const Sheet& sheet) { return sheet.shape.rows; });
  return std::max(usual_drift_snr,
                  std::ceil(10 * snr_by_chance(shortest.shape, 0.01 / trials)) / 10);
}

double false_drifters(const Scan& scan, double snr) {
  double count = 0;
  for (const Sheet& sheet : scan.sheets) {
    const double terms = path_terms(sheet.shape);
    count += trials_in(sheet) * noise_chance(terms, 1 + snr / std::sqrt(terms));
  }
  return count;
}

std::pair<int, int> columns_passed(const ScanFacts& facts, const Sheet& sheet,
                                   const DriftSignal& line) {
  const auto column_at = [&](double seconds) {
    return (line.at(sheet.start_seconds + seconds) - sheet.first_hz) / facts.step_hz();
  };
  const auto [low, high] =
      std::minmax({column_at(0), column_at(sheet.shape.rows * facts.header.row_seconds)});
  const double aside = line.width_hz / std::abs(facts.step_hz()) + 1;
  return {static_cast<int>(std::clamp<double>(low - aside, 0, sheet.columns)),
          static_cast<int>(std::clamp<double>(high + aside + 1, 0, sheet.columns))};
}

DriftSearch::DriftSearch(Device& device, std::size_t threads)
    : device_(device),
      threads_(device.spec().is_cpu() ? threads
                                      : std::clamp<std::size_t>(threads, 2, most_gpu_hunters)),
      device_bytes_(device.free_bytes()),
      workers_(threads_) {
  if (!device.spec().is_cpu()) pinned_ = device.allocate_staging(threads_ * 2 * tile_chunk_bytes);
}

DriftSearch::~DriftSearch() = default;

std::size_t DriftSearch::count_workers(const Scan& scan, const TreeShape& shape, int columns) {
  const bool on_cpu = device_.spec().is_cpu();
  const Plane resident = scan.resident();
  const std::uint64_t held = resident.pitch * resident.rows * sizeof(float);
  const std::uint64_t tile = std::uint64_t{sizeof(float)} * shape.rows * columns;
  const std::uint64_t on_host = hunters_host_bytes - (on_cpu ? held : 0);
  std::uint64_t count =
      std::min(on_host, 2 * GiB) / (tile + TreeSearch::bytes_for(shape, columns, true));
  if (!on_cpu) {
    const std::uint64_t spare = (device_bytes_ - std::min(device_bytes_, held)) / 2;
    count = std::min(count, spare / (tile + TreeSearch::bytes_for(shape, columns, false)));
  }
  count = std::clamp<std::size_t>(count, 1, threads_);
  for (std::size_t i = count; i < workers_.size(); ++i) workers_[i].reset();
  return count;
}

void DriftSearch::screen_tile(TileWorker& worker, Scan& scan, const TreeShape& shape, double snr,
                              SheetTile& tile) {
  const Plane powers = worker.fetch(scan, shape.rows, tile.first, tile.end);
  const std::span<PathKey> keys = worker.keys.take<PathKey>(tile.starts.groups);
  worker.tree->search(worker.tree->weigh(powers, shape).weighed, shape,
                      tile.starts.first - tile.first, keys);
  const std::vector<PathKey> found =
      read_back<PathKey>(worker.upload->queue(), {keys.data(), 0, keys.size_bytes()});

  // Paths that might cross one signal are hunted together.
  const std::span all(found);
  for (const StartRun run : flagged_runs(all, tile.starts.first, 2 * shape.reach() + 128)) {
    auto [first, end] =
        columns_around(shape, run.first, run.first + run.groups * starts_in_group, tile.end);
    first = std::max(first, tile.first);
    const int columns = std::min(end, tile.end) - first;
    worker.tree->kernels().copy(worker.hunter.powers(shape.rows, columns),
                                powers.part(first - tile.first, columns));
    const auto some = all.subspan((run.first - tile.starts.first) / starts_in_group, run.groups);
    tile.hunt(worker.hunter, shape, snr, first, flagged_runs(some, run.first, shape.rows + 64));
  }
}

std::vector<DriftSearch::SheetTile> DriftSearch::cut(const Scan& scan, const Sheet& sheet,
                                                     std::span<const DriftSignal> near, int width) {
  const TreeShape& shape = sheet.shape;
  std::vector<std::pair<int, int>> wanted{{0, near.empty() ? sheet.columns : 0}};
  for (const DriftSignal& line : near) {
    if (suits(scan, sheet, line.drift_hz_s / scan.facts.unit_drift()))
      wanted.push_back(columns_passed(scan.facts, sheet, line));
  }
  std::vector<SheetTile> tiles;
  for (const auto& [first, end] : wanted) {
    const auto count = static_cast<std::int64_t>(ceil_div(end - first, width));
    for (std::int64_t i = 0; i < count; ++i) {
      SheetTile& tile = tiles.emplace_back(first + (end - first) * i / count,
                                           first + (end - first) * (i + 1) / count);
      tile.starts.first = multiple_below(tile.own_first - shape.reach(), starts_in_group);
      tile.starts.groups = static_cast<int>(
          ceil_div(tile.own_end + shape.reach() - tile.starts.first, starts_in_group));
      std::tie(tile.first, tile.end) =
          columns_around(shape, tile.starts.first, tile.own_end + shape.reach(), sheet.columns);
      tile.end = std::min(tile.end, sheet.columns);
      if (tile.own_first == 0) tile.own_first = std::numeric_limits<int>::min();
      if (tile.own_end == sheet.columns) tile.own_end = std::numeric_limits<int>::max();
    }
  }
  return tiles;
}

bool DriftSearch::search_sheet(Scan& scan, const Sheet& sheet, const ScanSearch& search,
                               ScanFinds& finds, const std::function<void(double)>& tick) {
  TreeShape shape = sheet.shape;
  const int margin = 2 * shape.reach() + stack_reach(shape.steepest()) + (2 << shape.log2_cell);
  // A GPU has the memory to make the margins a smaller share.
  const int roomy =
      device_.spec().is_cpu() ? 0 : std::min(10 * margin, 4 * floats_in_tile / shape.rows);
  const int width =
      std::max(std::max(floats_in_tile / shape.rows, roomy) - 2 * margin, 4 * shape.reach());
  std::vector<SheetTile> tiles = cut(scan, sheet, search.near, width);
  double starts = 0;
  for (const SheetTile& tile : tiles) starts += tile.starts.groups * starts_in_group;
  if (tiles.empty()) return true;
  shape.bar = tree_bar(shape, starts, search.snr);
  const double loading = scan.facts.length ? 0.5 : 0;
  if (!scan.load(sheet, [&](double share) { tick(loading * share); })) return false;
  if (search.loaded) search.loaded(sheet);

  const auto prepare = [&](std::size_t place, std::uint64_t item) {
    if (!workers_[place]) {
      const std::size_t bytes = pinned_.bytes() / threads_;
      workers_[place] =
          std::make_unique<TileWorker>(device_, pinned_.span().part(place * bytes, bytes));
    }
    TileWorker& worker = *workers_[place];
    SheetTile& tile = tiles[item];
    if (worker.tree) {
      screen_tile(worker, scan, shape, search.snr, tile);
      return;
    }
    scan.read(0, tile.first, worker.hunter.powers(shape.rows, tile.end - tile.first));
    tile.hunt(worker.hunter, shape, search.snr, tile.first, {tile.starts});
  };
  double done = loading;
  const auto deliver = [&](std::uint64_t item) {
    for (const Catch& one : std::exchange(tiles[item].catches, {})) {
      if (stays_at_dc(scan.facts, sheet, one)) continue;
      if (one.burst && sheet.chirp == 0) finds.bursts.push_back(signal_of(scan.facts, sheet, one));
      if (!one.burst && suits(scan, sheet, one.track.slope))
        finds.signals.push_back(signal_of(scan.facts, sheet, one));
    }
    tick(done += (1 - loading) / static_cast<double>(tiles.size()));
    return !interrupted();
  };
  run_in_order({.workers = count_workers(scan, shape, std::min(width + 2 * margin, sheet.columns)),
                .slots = 8 * threads_,
                .items = tiles.size(),
                .prepare = prepare,
                .deliver = deliver,
                .wait = [&] { tick(done); }});
  return !interrupted();
}

ScanFinds DriftSearch::run(Scan& scan, const ScanSearch& search) {
  ScanFinds finds;
  const auto count = static_cast<double>(scan.sheets.size());
  for (std::size_t i = 0; i < scan.sheets.size() && finds.whole; ++i) {
    finds.whole = search_sheet(scan, scan.sheets[i], search, finds, [&](double share) {
      search.tick((static_cast<double>(i) + share) / count);
    });
  }
  scan.unload();
  finds.signals = join_pieces(std::move(finds.signals), std::abs(scan.facts.step_hz()),
                              scan.facts.header.row_seconds);
  return finds;
}

}  // namespace gpudyno::spectrum
