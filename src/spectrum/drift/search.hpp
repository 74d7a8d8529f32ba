// Searches a scan's sheets, each in tiles of neighbouring columns that threads take in turn. A GPU
// clears the starts that hold only noise, and the host hunts among the rest.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "spectrum/drift/scan.hpp"
#include "spectrum/drift/signal.hpp"

namespace gpudyno::spectrum {

inline constexpr double usual_drift_snr = 10;

/// The usual SNR, or more where noise alone would pass that in one of 100 such scans.
double default_drift_snr(const Scan& scan);
/// About how many signals noise alone would give.
double false_drifters(const Scan& scan, double snr);

struct ScanSearch {
  double snr = usual_drift_snr;
  /// If not empty, only what these lines pass, give or take their `width_hz`, is searched.
  std::span<const DriftSignal> near;
  /// Optional. Called with each sheet once it is loaded.
  std::function<void(const Sheet&)> loaded;
  /// Gets the share that is done, on the caller's thread.
  std::function<void(double)> tick;
};

struct ScanFinds {
  /// Those beyond the drifts that were asked for too. Times count from the scan's start.
  std::vector<DriftSignal> signals;
  std::uint64_t bursts = 0;
  bool whole = true;  ///< False if it was interrupted.
};

class DriftSearch {
 public:
  /// The device must outlive it.
  DriftSearch(Device& device, std::size_t threads);
  ~DriftSearch();
  DriftSearch(const DriftSearch&) = delete;
  DriftSearch& operator=(const DriftSearch&) = delete;

  ScanFinds run(Scan& scan, const ScanSearch& search);

 private:
  struct TileWorker;
  struct SheetTile;

  std::size_t count_workers(const Scan& scan, const TreeShape& shape, int columns);
  void screen_tile(TileWorker& worker, Scan& scan, const TreeShape& shape, double snr,
                   SheetTile& tile);
  bool search_sheet(Scan& scan, const Sheet& sheet, const ScanSearch& search, ScanFinds& finds,
                    const std::function<void(double)>& tick);

  Device& device_;
  std::size_t threads_;
  std::uint64_t device_bytes_;
  Buffer pinned_;
  std::vector<std::unique_ptr<TileWorker>> workers_;
};

/// The columns of the sheet that the line passes, give or take its width, as first and end.
std::pair<int, int> columns_passed(const ScanFacts& facts, const Sheet& sheet,
                                   const DriftSignal& line);

}  // namespace gpudyno::spectrum
