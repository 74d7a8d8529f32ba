// One file of a drift search, as sheets of powers that can each be searched by themselves.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "spectrum/drift/tree.hpp"
#include "spectrum/formats/filterbank.hpp"
#include "spectrum/formats/recording.hpp"

namespace gpudyno::spectrum {

/// Some rows of a filterbank, or of one coarse channel's transforms at one rate of de-chirping.
struct Sheet {
  TreeShape shape;
  int columns = 0;
  std::uint64_t first = 0;   ///< Its first row in the filterbank, or its first sample.
  std::size_t channel = 0;   ///< Of the recording.
  int chirp = 0;             ///< The slope that was taken out within each row.
  double first_hz = 0;       ///< Of column 0.
  std::optional<int> dc;     ///< The column of the first coarse channel's DC.
  double start_seconds = 0;  ///< Of row 0, from the file's start.
};

/// What the views say of a scan.
struct ScanFacts {
  std::string name;
  std::string kind;
  FilterbankHeader header;  ///< Of samples, that of their unsummed transforms.
  std::uint64_t rows = 0;
  std::optional<std::size_t> length;  ///< Of the transforms, for samples.
  std::string coarse_origin;
  std::vector<std::string> files;
  std::uint64_t bytes = 0;
  double seconds = 0;
  double start_seconds = 0;  ///< From the start of the first scan.

  [[nodiscard]] double step_hz() const { return 1e6 * header.step_mhz; }
  [[nodiscard]] double hz_of(double channel) const {
    return 1e6 * header.first_mhz + channel * step_hz();
  }
  [[nodiscard]] double lowest_hz() const {
    return std::min(hz_of(0), hz_of(static_cast<double>(header.channels - 1)));
  }
  [[nodiscard]] double highest_hz() const {
    return std::max(hz_of(0), hz_of(static_cast<double>(header.channels - 1)));
  }
  /// The drift, in Hz/s, of one column per row.
  [[nodiscard]] double unit_drift() const { return step_hz() / header.row_seconds; }
};

struct ScanOptions {
  RecordingChoice source;
  double max_drift = 4;  ///< In Hz/s.
  std::optional<std::size_t> length;
  bool swap_iq = false;
};

class Scan {
 public:
  Scan() = default;
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  virtual ~Scan() = default;

  /// Cuts it into sheets that the device can hold. The device must outlive the scan.
  virtual void prepare(Device& device, std::size_t threads) = 0;
  /// Makes that sheet the one that the calls below refer to, as it was recorded. `tick` gets the
  /// share that is done. Returns false if it was interrupted.
  virtual bool load(const Sheet& sheet, const std::function<void(double)>& tick) = 0;
  /// Frees what load() took.
  virtual void unload() {}
  /// The sheet in the device's memory, or null if it must be read.
  [[nodiscard]] virtual Plane resident() const { return {}; }
  /// To the host, from any thread. In a filterbank, a coarse channel's DC is NaN.
  virtual void read(int first_row, int first_column, const Plane& into) = 0;
  /// Until the next load(). The file stays as it is.
  virtual void overwrite(int row, int first_column, std::vector<float> values) = 0;
  /// Transformed points, or as much other work.
  [[nodiscard]] virtual double cost() const = 0;

  ScanFacts facts;
  std::vector<Sheet> sheets;
};

/// Throws an input Error if it cannot be searched.
std::unique_ptr<Scan> open_scan(const ScanOptions& options, const Warn& warn);

// For the two kinds of scan.
std::unique_ptr<Scan> open_sample_scan(const ScanOptions& options, const Warn& warn);
/// The most rows of a sheet, so that the columns that one thread searches at a time stay few.
int most_sheet_rows(double steepest, double columns);
/// Of the cells in which the noise is measured.
int log2_cell_for(double steepest, std::uint64_t coarse_width);

}  // namespace gpudyno::spectrum
