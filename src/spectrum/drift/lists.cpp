#include "spectrum/drift/lists.hpp"

#include <algorithm>
#include <filesystem>

#include "core/format.hpp"
#include "spectrum/stream/number_lines.hpp"

namespace gpudyno::spectrum {
namespace {

std::int64_t channel_at(const ScanFacts& scan, double hz) {
  return std::clamp<std::int64_t>(std::llround((hz - scan.hz_of(0)) / scan.step_hz()), 0,
                                  static_cast<std::int64_t>(scan.header.channels) - 1);
}

/// Readers cut these lines at line ends, tabs and colons, and read them as text in their locale.
std::string as_dat_word(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~' || c == ':'; }, '_');
  return text;
}

/// "17h10m03.984s"
std::string as_sexagesimal(double angle, char unit) {
  const auto thousandths = std::llround(std::abs(angle) * 3.6e6);
  return formatted("{}{}{}{:02}m{:06.3f}s", angle < 0 ? "-" : "", thousandths / 3'600'000, unit,
                   thousandths / 60'000 % 60, static_cast<double>(thousandths % 60'000) / 1e3);
}

}  // namespace

const FileKind dat_file_kind{"a .dat list of hits", [](std::string_view head) {
                               return head.starts_with("#---") && contains(head, "#Top_Hit_#");
                             }};

std::string signals_text(const std::string& name, std::span<const DriftSignal> signals,
                         std::span<const ScanFacts> scans) {
  const auto columns_of = [&](const DriftSignal& one) {
    return [&](const auto& field) {
      field("frequency_hz", std::round(1e4 * one.frequency_hz) / 1e4);
      field("time_s", std::round(1e6 * one.time_s) / 1e6);
      field("drift_hz_s", static_cast<float>(one.drift_hz_s));
      field("snr", std::round(100 * one.snr) / 100);
      field("duration_s", static_cast<float>(one.duration_s));
      field("width_hz", static_cast<float>(one.width_hz));
      field("scan", one.scan);
      field("channel", channel_at(scans[one.scan], one.frequency_hz));
    };
  };
  const NumberLines format(name);
  const DriftSignal none;
  std::string text = format.header(columns_of(none));
  for (const DriftSignal& one : signals) format.append(text, columns_of(one));
  return text;
}

std::string name_for_scan(std::string name, const ScanFacts& scan) {
  constexpr std::string_view marker = "{name}";
  const std::string stem = std::filesystem::path(scan.name).stem();
  for (std::size_t at = name.find(marker); at != std::string::npos;
       at = name.find(marker, at + stem.size()))
    name.replace(at, marker.size(), stem);
  return name;
}

std::string dat_text(std::span<const DriftSignal> signals, std::size_t number,
                     const ScanFacts& scan, double max_drift) {
  const Observation& observation = scan.header.observation;
  const std::string dashes(26, '-');
  std::string text = formatted(
      "# {0} o {0}\n# File ID: {1} \n# {0} o {0}\n# Source:{2}\n# MJD: {3:18.12f}\tRA: {4}\tDEC: "
      "{5}\n"
      "# DELTAT: {6:10.6f}\tDELTAF(Hz): {7:10.6f}\tmax_drift_rate: {8:10.6f}\tobs_length: "
      "{9:10.6f}\n"
      "# {0}\n# Top_Hit_# \tDrift_Rate \tSNR \tUncorrected_Frequency \tCorrected_Frequency \tIndex "
      "\t"
      "freq_start \tfreq_end \tSEFD \tSEFD_freq \tCoarse_Channel_Number \tFull_number_of_hits "
      "\t\n# {0}\n",
      dashes, as_dat_word(std::filesystem::path(scan.name).filename()),
      as_dat_word(observation.source), observation.start_mjd.value_or(0),
      as_sexagesimal(observation.ra_hours, 'h'), as_sexagesimal(observation.dec_degrees, 'd'),
      scan.header.row_seconds, scan.step_hz(), max_drift, scan.seconds);
  const auto coarse =
      static_cast<std::int64_t>(scan.header.coarse_width.value_or(scan.header.channels));
  std::size_t count = 0;
  for (const DriftSignal& one : signals) {
    if (one.scan != number) continue;
    const double start = one.at(scan.start_seconds);
    const std::int64_t channel = channel_at(scan, start);
    text += formatted(
        "{0:06}\t{1:10.6f}\t{2:10.6f}\t{3:14.6f}\t{3:14.6f}\t{4}\t{3:14.6f}\t{5:14.6f}\t0.0\t{6:14."
        "6f}\t{7}\t1\t\n",
        ++count, one.drift_hz_s, one.snr, start / 1e6, channel % coarse,
        one.at(scan.start_seconds + scan.seconds) / 1e6, 0.0, channel / coarse);
  }
  return text;
}

}  // namespace gpudyno::spectrum
