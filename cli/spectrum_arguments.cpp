#include "cli/spectrum_arguments.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <sstream>

#include "core/format.hpp"
#include "core/option_values.hpp"

namespace gpudyno {
namespace {

constexpr std::array<std::string_view, 3> scale_names{"raw", "spectrum", "density"};
constexpr std::array<std::string_view, 2> detector_names{"local", "seti"};

std::string list_of_choices(std::span<const std::string_view> names) {
  return joined({names.begin(), names.end()}, ", ");
}

/// The enumerator at the name's place in `names`.
template <typename Enumeration>
Enumeration choice_from(std::string_view option, const std::string& name,
                        std::span<const std::string_view> names) {
  const std::string choice = parse_choice(option, name, {names.begin(), names.end()});
  return static_cast<Enumeration>(std::ranges::find(names, choice) - names.begin());
}

/// Whole samples, or a share of each length.
void read_overlap(spectrum::Request& request, const std::string& text) {
  const double samples = read_quantity(text).value_or(-1);
  if (samples >= 0 && samples < 1e18 && samples == std::floor(samples)) {
    request.options.overlap = static_cast<std::size_t>(samples);
    return;
  }
  request.overlap_share = read_share(text).value_or(1);
  if (request.overlap_share == 1)
    refuse_value("--overlap", text, "samples (512), or a share under 100% of the length (50%)");
}

/// As "65,536" and "1,048,576" are: one to three digits, and then groups of three.
bool could_be_one_number(std::string_view list) {
  const std::size_t head = list.size() % 4;
  if (head == 0 || list.size() < 5) return false;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (i % 4 == head ? list[i] != ',' : list[i] < '0' || list[i] > '9') return false;
  }
  return true;
}

/// "64,128" and "100,256" hold a usual length, and would be no usual one themselves, so they are
/// lists.
void refuse_grouped_digits(const std::string& list, std::span<const std::size_t> lengths) {
  if (!could_be_one_number(list)) return;
  std::string whole = list;
  std::erase(whole, ',');
  const auto usual = [](std::size_t length) { return length >= 32 && std::has_single_bit(length); };
  if (list.find(",0") == std::string::npos && std::ranges::any_of(lengths, usual) &&
      !usual(std::strtoull(whole.c_str(), nullptr, 10)))
    return;
  std::string apart = list;
  for (std::size_t at = apart.find(','); at != std::string::npos; at = apart.find(',', at))
    apart.replace(at, 1, " --length ");
  throw Error(
      Error::Kind::input,
      formatted("--length {} could be one number or a list; write --length {}, or --length {}",
                list, whole, apart));
}

/// Of an option that takes lists, and may be given again.
std::vector<std::size_t> numbers_from(std::string_view option,
                                      const std::vector<std::string>& lists,
                                      std::string_view example) {
  std::vector<std::size_t> numbers;
  for (const std::string& list : lists) {
    const std::size_t before = numbers.size();
    std::istringstream items(list + ",");
    for (std::string item; std::getline(items >> std::ws, item, ',');) {
      const char* const end = item.data() + item.size();
      const auto [rest, error] = std::from_chars(item.data(), end, numbers.emplace_back());
      if (error != std::errc() || rest != end) refuse_value(option, item, example);
    }
    if (option == "--length") refuse_grouped_digits(list, std::span(numbers).subspan(before));
  }
  return numbers;
}

spectrum::Band band_from(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) refuse_value("--exclude", text, "LO:HI, such as -5k:5k");
  const double low = hertz_from("--exclude", text.substr(0, colon));
  const double high = hertz_from("--exclude", text.substr(colon + 1));
  if (low > high) refuse_value("--exclude", text, "the lower frequency first");
  return {low, high};
}

}  // namespace

void SpectrumArguments::declare(const Command& command) {
  spectrum::Options& options = plain_.options;
  command.option(
      "RECORDING", "", plain_.source.name,
      "Raw samples, SigMF, WAV, .npy, .sah, GUPPI RAW, .fil or .h5. - is standard input");
  command.require("RECORDING");
  command.option("--device", "ID", plain_.device, "cpu, cuda:N or a UUID (default: the fastest)");
  recording_.declare(command);
  command.option("--start", "TIME", start_, "To skip, such as 1.5 or 200ms");
  command.option("--duration", "TIME", duration_, "To read (default: to the end)");
  command.flag("--swap-iq", options.swap_iq, "Q comes before I");

  command.option("--length", "N[,N...]", lengths_, "Samples in a transform (default: 1024)");
  command.option("--window", "NAME", window_, list_of_choices(spectrum::window_names()));
  command.option("--overlap", "N|SHARE", overlap_,
                 "Of successive transforms: samples, or such as 50%");
  command.option("--integrate", "N[,N...]", integrations_,
                 "Transforms averaged into a row, at all lengths or at each (default: 1)");
  command.option("--scale", "NAME", scale_, list_of_choices(scale_names));
  command.flag("--db", options.decibels, "Write the spectra in decibels");
  command.flag("--shift", options.shift, "Write negative frequencies first");

  command.option("--detector", "NAME", detector_,
                 "local, or SETI@home's seti (default: seti only for .sah)");
  command.option("--threshold", "X", options.threshold,
                 "A spike's least power over the noise (default: 22, less with --integrate)");
  command.option("--spikes-per-row", "K", spikes_per_row_,
                 "The most to report (default: all; 1 with seti)");
  command.option("--exclude", "LO:HI", exclude_, "A band in Hz to leave out of the search");

  spectrum::SweepOptions& sweep = plain_.sweep;
  command.flag("--whiten", sweep.whiten, "Flatten the noise across the band first");
  command.option("--chirp", "HZ_PER_S", chirp_, "Take this drift out");
  command.option("--chirp-range", "HZ_PER_S", chirp_range_,
                 "Try every drift up to this, both ways");
  command.option("--chirp-step", "HZ_PER_S", chirp_step_,
                 "Between those drifts (default: one that keeps a signal in its bin)");
  command.exclude("--chirp", "--chirp-range");
  command.flag("--merge", sweep.merge, "Keep the strongest of a signal's hits at several drifts");
  command.option("--segment", "ROWS", segment_,
                 "Fold this many rows for pulses, 32 to 8192 (default: as many as fit)");
  command.option("--pulse-threshold", "X", pulse_threshold_,
                 "A fold of noise passes with probability e^-X (default: 20)");

  command.option("--spectra", "FILE", spectra_,
                 "Save the rows as .npy, .fil or .h5. {length} expands");
  command.option("--signals", "FILE", signals_,
                 "Save one line for each signal as CSV, or as .tsv or .jsonl");
  command.option("--spikes", "FILE", spikes_, "Save each row's spikes likewise");
  command.option("--pulses", "FILE", pulses_, "Search for pulses, and save them likewise");
  command.option("--html", "FILE", html_, "Save a page with the waterfall and the signals");
}

void SpectrumArguments::fill_in_sweep(spectrum::SweepOptions& sweep) const {
  if (!chirp_range_ && (chirp_step_ || sweep.merge)) {
    throw Error(Error::Kind::input,
                formatted("{} needs --chirp-range", sweep.merge ? "--merge" : "--chirp-step"));
  }
  if (chirp_) sweep.chirp = drift_from("--chirp", *chirp_);
  if (chirp_range_) sweep.chirp_range = drift_from("--chirp-range", *chirp_range_);
  if (chirp_step_) sweep.chirp_step = drift_from("--chirp-step", *chirp_step_);
  sweep.pulses = pulses_ || segment_ || pulse_threshold_;
  sweep.pulse_threshold = pulse_threshold_.value_or(sweep.pulse_threshold);
  if (!segment_) return;
  sweep.segment = static_cast<std::size_t>(*segment_);
  if (sweep.segment < spectrum::min_segment || sweep.segment > spectrum::max_segment) {
    refuse_value("--segment", std::to_string(*segment_),
                 formatted("from {} to {} rows", spectrum::min_segment, spectrum::max_segment));
  }
}

spectrum::Request SpectrumArguments::request() const {
  spectrum::Request request = plain_;
  request.source = recording_.choice();
  request.source.name = plain_.source.name;
  if (start_) request.start = read_seconds(*start_) == 0 ? 0 : parse_seconds("--start", *start_);
  if (duration_) request.duration = parse_seconds("--duration", *duration_);
  request.lengths = numbers_from("--length", lengths_, "whole numbers such as 1024 or 256,4096");
  for (const std::string& text : exclude_) request.exclude.push_back(band_from(text));

  spectrum::Options& options = request.options;
  options.window = choice_from<spectrum::Window>("--window", window_, spectrum::window_names());
  options.scale = choice_from<spectrum::Scale>("--scale", scale_, scale_names);
  read_overlap(request, overlap_);
  if (!integrations_.empty())
    request.integrations = numbers_from("--integrate", integrations_, "a whole number");
  if (std::ranges::count(request.integrations, 0) > 0)
    refuse_value("--integrate", "0", "1 or more");
  if (detector_)
    request.detector = choice_from<spectrum::Detector>("--detector", *detector_, detector_names);
  if (spikes_per_row_) {
    options.spikes_per_row = count_from("--spikes-per-row", *spikes_per_row_, 1);
    request.sweep.most_spikes = options.spikes_per_row;
  }

  fill_in_sweep(request.sweep);

  request.spectra = output_name("--spectra", spectra_);
  request.signals = output_name("--signals", signals_);
  request.spikes = output_name("--spikes", spikes_);
  request.pulses = output_name("--pulses", pulses_);
  request.page = output_name("--html", html_);
  return request;
}

}  // namespace gpudyno
