#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/file_kind.hpp"
#include "core/output_file.hpp"
#include "spectrum/formats/hdf5_writer.hpp"
#include "spectrum/stream/pipeline.hpp"
#include "spectrum/stream/spool.hpp"

namespace gpudyno::spectrum {

enum class SpectraFormat : std::uint8_t { npy, sigproc, hdf5 };

/// By the name's extension.
SpectraFormat spectra_format(const std::string& name);
/// What such an output may replace: only what this wrote, and never a telescope's own file.
FileKind spectra_file_kind(const std::string& name);

/// Rows of float32. The batches of the same rows come from the first bin to the last.
class SpectraFile {
 public:
  /// Of the header, .npy takes only the shape. Without `rows`, a .npy that cannot seek gets nothing
  /// until the end.
  SpectraFile(const std::string& name, FilterbankHeader header, std::optional<std::uint64_t> rows);

  /// From any thread, in any order. It writes now what has a place of its own in the file.
  void write_early(const RowBatch& rows);
  /// In order, after write_early().
  void write(const RowBatch& rows);
  /// Writes all that is outstanding, so that commit() needs no more room.
  void finish();
  void commit() { file_.commit(); }

 private:
  [[nodiscard]] std::uint64_t width() const { return header_.ifs * header_.channels; }
  [[nodiscard]] std::string head(std::uint64_t rows) const;
  [[nodiscard]] bool goes_early(const RowBatch& rows) const;
  void put(const Rectangle& part, const float* values);

  OutputFile file_;
  SpectraFormat format_;
  FilterbankHeader header_;
  std::size_t head_bytes_;
  std::uint64_t rows_ = 0;
  std::vector<float> assembled_;
  std::optional<Spool> spool_;
  std::optional<Hdf5Writer> hdf5_;
};

}  // namespace gpudyno::spectrum
