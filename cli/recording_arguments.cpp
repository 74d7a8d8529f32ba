#include "cli/recording_arguments.hpp"

#include <cmath>

#include "cli/outputs.hpp"
#include "core/format.hpp"
#include "core/option_values.hpp"

namespace gpudyno {

double hertz_from(std::string_view option, const std::string& text) {
  const UnitFactors units{{"", 1},   {"k", 1e3},   {"m", 1e6},   {"g", 1e9},
                          {"hz", 1}, {"khz", 1e3}, {"mhz", 1e6}, {"ghz", 1e9}};
  const std::optional<double> hertz = read_quantity(text, units);
  if (!hertz || std::abs(*hertz) >= 1e18)
    refuse_value(option, text, "a frequency such as 48000, 2.4e6 or 2.4M");
  return *hertz;
}

double drift_from(std::string_view option, const std::string& text) {
  // Unlike frequencies, drifts come in thousandths as well as in millions.
  const long double m = text.find('M') == std::string::npos ? 1e-3L : 1e6L;
  const UnitFactors units{{"", 1}, {"k", 1e3}, {"m", m}, {"hz/s", 1}, {"khz/s", 1e3}, {"mhz/s", m}};
  const std::optional<double> drift = read_quantity(text, units);
  if (!drift) refuse_value(option, text, "a drift in Hz/s such as 20, -1.5 or 5k");
  return *drift;
}

std::size_t count_from(std::string_view option, std::int64_t value, std::int64_t least) {
  if (value < least) refuse_value(option, std::to_string(value), formatted("{} or more", least));
  return static_cast<std::size_t>(value);
}

std::string output_name(std::string_view option, const std::optional<std::string>& given) {
  if (given == "") refuse_value(option, "", "a file's name");
  std::string name = given.value_or("");
  if (option != "--spectra" && name.find("{length}") != std::string::npos) {
    throw Error(
        Error::Kind::input,
        formatted("{} holds every length in one file; leave {{length}} out of its name", option));
  }
  expand_host(name);
  return name;
}

void RecordingArguments::declare(const Command& command) {
  command.option("--format", "TYPE", format_,
                 "Of raw samples: cu8, cs8, cs16, cf32... (default: by extension)");
  command.option("--rate", "HZ", rate_, "Samples per second, such as 2.4M");
  command.option("--center", "HZ", center_, "The frequency of bin 0");
  command.option("--channel", "N", channel_,
                 "Which of several channels, from 0 (default: 0, but all of a telescope's)");
  command.option("--polarisation", "N", polarisation_,
                 "Of GUPPI RAW, only 0 or 1 (default: their sum)");
  command.option("--antenna", "N", antenna_,
                 "Of GUPPI RAW, only this one (default: the sum of their powers)");
  command.option("--coarse-width", "N", coarse_width_,
                 "A filterbank's fine channels in each coarse one, to find DC");
}

spectrum::RecordingChoice RecordingArguments::choice() const {
  spectrum::RecordingChoice source{.format = format_};
  if (rate_) source.rate = hertz_from("--rate", *rate_);
  if (rate_ && source.rate <= 0) refuse_value("--rate", *rate_, "a rate above 0");
  if (center_) source.center = hertz_from("--center", *center_);
  if (channel_) source.channel = count_from("--channel", *channel_, 0);
  if (polarisation_) source.polarisation = count_from("--polarisation", *polarisation_, 0);
  if (antenna_) source.antenna = count_from("--antenna", *antenna_, 0);
  if (coarse_width_) source.coarse_width = count_from("--coarse-width", *coarse_width_, 2);
  return source;
}

}  // namespace gpudyno
