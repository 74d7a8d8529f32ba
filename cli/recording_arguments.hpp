// What `gpudyno spectrum` and `gpudyno drift` both take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/command_line.hpp"
#include "spectrum/formats/recording.hpp"

namespace gpudyno {

/// The options that say how to read a recording, as they were typed.
class RecordingArguments {
 public:
  void declare(const Command& command);
  /// Without a name. Throws an input Error that names the option at fault, as do the functions
  /// below.
  [[nodiscard]] spectrum::RecordingChoice choice() const;

 private:
  std::string format_;
  std::optional<std::string> rate_;
  std::optional<std::string> center_;
  std::optional<std::int64_t> channel_;
  std::optional<std::int64_t> polarisation_;
  std::optional<std::int64_t> antenna_;
  std::optional<std::int64_t> coarse_width_;
};

/// As receivers' programs take them: 2400000, 2.4e6, 2.4M or 2.4 MHz.
double hertz_from(std::string_view option, const std::string& text);
double drift_from(std::string_view option, const std::string& text);
std::size_t count_from(std::string_view option, std::int64_t value, std::int64_t least);
/// With {host} expanded; empty if none was given.
std::string output_name(std::string_view option, const std::optional<std::string>& given);

}  // namespace gpudyno
