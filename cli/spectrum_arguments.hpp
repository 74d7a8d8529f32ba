#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/recording_arguments.hpp"
#include "spectrum/stream/analyse.hpp"

namespace gpudyno {

/// The options of `gpudyno spectrum` as they were typed.
class SpectrumArguments {
 public:
  void declare(const Command& command);
  /// Throws an input Error that names the option at fault.
  [[nodiscard]] spectrum::Request request() const;

 private:
  void fill_in_sweep(spectrum::SweepOptions& sweep) const;

  spectrum::Request plain_;  // What needs no interpreting.
  RecordingArguments recording_;
  std::optional<std::string> start_;
  std::optional<std::string> duration_;
  std::vector<std::string> lengths_;
  std::string window_ = "none";
  std::string scale_ = "raw";
  std::string overlap_ = "0";
  std::vector<std::string> integrations_;
  std::optional<std::string> detector_;
  std::optional<std::int64_t> spikes_per_row_;
  std::vector<std::string> exclude_;
  std::optional<std::string> chirp_;
  std::optional<std::string> chirp_range_;
  std::optional<std::string> chirp_step_;
  std::optional<std::int64_t> segment_;
  std::optional<double> pulse_threshold_;
  std::optional<std::string> spectra_;
  std::optional<std::string> signals_;
  std::optional<std::string> spikes_;
  std::optional<std::string> pulses_;
  std::optional<std::string> html_;
};

}  // namespace gpudyno
