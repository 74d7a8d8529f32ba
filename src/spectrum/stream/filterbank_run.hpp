// `gpudyno spectrum` on a file that holds rows already.
#pragma once

#include "spectrum/formats/filterbank.hpp"
#include "spectrum/stream/sinks.hpp"

namespace gpudyno::spectrum {

class FilterbankRun {
 public:
  /// Checks the request against the file. May find that its values cannot be searched.
  FilterbankRun(Request& request, Filterbank& file, const Warn& warn);

  [[nodiscard]] const RecordingInfo& info() const { return info_; }
  [[nodiscard]] const SinkLane& lane() const { return lane_; }
  [[nodiscard]] std::uint64_t rows() const { return part_.rows; }
  /// Returns the number of rows, which are fewer if it was interrupted.
  std::uint64_t run(Sinks& sinks, std::size_t threads,
                    const std::function<void(std::uint64_t)>& tick);

 private:
  Filterbank& file_;
  Rectangle part_;
  bool converts_;
  RecordingInfo info_;
  SinkLane lane_;
};

}  // namespace gpudyno::spectrum
