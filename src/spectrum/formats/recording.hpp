// A recording of any format, as samples that the transforms can load.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "gpudyno/spectrum.hpp"
#include "spectrum/formats/recording_info.hpp"

namespace gpudyno::spectrum {

struct Container;
class GuppiStem;
class Payload;

/// Which recording, and what the user says of it.
struct RecordingChoice {
  std::string name;    ///< "-" is standard input.
  std::string format;  ///< Empty: as its header or its name says.
  std::optional<std::uint64_t> channel;
  std::optional<double> rate;
  std::optional<double> center;
  // Absent: the powers of all are summed.
  std::optional<std::uint64_t> polarisation;
  std::optional<std::uint64_t> antenna;
  std::optional<std::uint64_t> coarse_width;  ///< Of a filterbank.
};

/// Throws an input Error for whatever is wrong with the input; for a pipe, perhaps only from
/// read().
class Recording {
 public:
  Recording(const RecordingChoice& source, const Warn& warn);
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  [[nodiscard]] const RecordingInfo& info() const { return info_; }
  /// Of the samples that read() gives: the stored one if it can be, else floats.
  [[nodiscard]] Format format() const { return format_; }
  /// A file serves any samples, to several threads at once. A pipe serves each once, in order.
  [[nodiscard]] bool seekable() const { return info_.samples.has_value(); }

  /// Of one time: a sample of each input.
  [[nodiscard]] std::size_t time_bytes() const { return info_.inputs() * sample_bytes(format_); }

  /// Returns how many times there were, fewer than `count` only at the end. `channel` counts among
  /// those that are read.
  std::size_t read(std::uint64_t first, std::size_t count, void* into, std::size_t channel = 0);
  /// Makes a read that waits on an idle pipe throw, from any thread.
  void abandon();

 private:
  void choose_channel(const RecordingChoice& source);
  [[nodiscard]] std::size_t frame_bytes() const;
  std::size_t read_converted(std::uint64_t first, std::size_t count, float* into);
  void check_last_sample();

  std::unique_ptr<Container> container_;
  std::unique_ptr<Payload> payload_;
  std::unique_ptr<GuppiStem> guppi_;  // In place of the payload.
  RecordingInfo info_;
  Format format_ = Format::cf32;
  bool stored_as_loaded_ = false;
  bool end_checked_ = false;
};

}  // namespace gpudyno::spectrum
