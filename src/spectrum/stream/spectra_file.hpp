#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/output_file.hpp"
#include "spectrum/stream/spool.hpp"

namespace gpudyno::spectrum {

/// Rows of float32 in NumPy's .npy format. Until it is finished, NumPy cannot load it.
class SpectraFile {
 public:
  /// Without `rows`, an output that cannot seek gets nothing until the end.
  SpectraFile(const std::string& name, std::size_t bins, std::optional<std::uint64_t> rows);

  void write(std::span<const float> rows);
  /// Writes all that is outstanding, so that commit() needs no more room.
  void finish();
  void commit() { file_.commit(); }

 private:
  OutputFile file_;
  std::size_t bins_;
  std::uint64_t rows_ = 0;
  std::optional<Spool> spool_;
};

}  // namespace gpudyno::spectrum
