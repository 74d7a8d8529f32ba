#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/output_file.hpp"
#include "spectrum/stream/analysis.hpp"
#include "spectrum/stream/number_lines.hpp"
#include "spectrum/stream/spool.hpp"

namespace gpudyno::spectrum {

/// Which columns a file has besides those of every hit.
struct HitColumns {
  bool signal = false;  ///< Its lines are signals.
  bool pulse = false;
  bool units = false;
  bool merged = false;
};

/// Hits or signals. All of the first lane's come first, then the second's, whatever the order of
/// the calls between lanes.
class HitsFile {
 public:
  HitsFile(const std::string& name, std::size_t lanes, HitColumns columns);

  /// For any thread.
  [[nodiscard]] std::string lines(const Axes& axes, std::span<const Hit> hits) const;
  [[nodiscard]] std::string line(const Axes& axes, const Signal& signal) const;
  void write(std::size_t lane, std::string_view lines);
  /// Writes all that is outstanding, so that commit() needs no more room.
  void finish();
  void commit() { file_.commit(); }

 private:
  template <typename T>
  void append_line(std::string& text, const Axes& axes, const T& item) const;

  OutputFile file_;
  NumberLines format_;
  HitColumns columns_;
  std::vector<Spool> later_lanes_;
};

}  // namespace gpudyno::spectrum
