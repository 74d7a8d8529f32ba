#include "spectrum/stream/job.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/format.hpp"
#include "core/text.hpp"
#include "spectrum/stream/spectra_file.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t most_lengths = 64;
constexpr double endless_samples = 0x1p60;

void require_request(bool holds, const std::string& message) {
  if (!holds) throw Error(Error::Kind::input, message);
}

double rate_for(const RecordingInfo& info, std::string_view option) {
  require_request(
      info.rate.has_value(),
      formatted("{} needs the sample rate, which the recording does not state; give --rate",
                option));
  return info.rate.value_or(1);
}

std::uint64_t to_samples(double seconds, double rate) {
  return static_cast<std::uint64_t>(std::min(std::round(seconds * rate), endless_samples));
}

/// The recording's first sample at or after that one of the receiver's.
std::uint64_t less_lost(const RecordingInfo& info, std::uint64_t sample) {
  std::uint64_t lost = 0;
  for (const SampleGap& gap : info.gaps) {
    if (sample < gap.sample + gap.lost) return std::min(sample - lost, gap.sample);
    lost = gap.lost;
  }
  return sample - lost;
}

void select_samples(StreamJob& job, const Request& request, const RecordingInfo& info) {
  job.most_samples = static_cast<std::uint64_t>(endless_samples);
  const double start = request.start.value_or(0);
  const std::uint64_t skipped = start > 0 ? to_samples(start, rate_for(info, "--start")) : 0;
  job.first_sample = less_lost(info, skipped);
  if (request.duration) {
    const std::uint64_t wanted = to_samples(*request.duration, rate_for(info, "--duration"));
    job.most_samples = less_lost(info, skipped + wanted) - job.first_sample;
  }
  if (!info.samples) return;
  require_request(job.first_sample == 0 || job.first_sample < *info.samples,
                  formatted("--start {} is past the end of the recording, which lasts {:.6g} s",
                            request.start.value_or(0),
                            static_cast<double>(*info.samples +
                                                (info.gaps.empty() ? 0 : info.gaps.back().lost)) /
                                info.rate.value_or(1)));
  job.most_samples = std::min(job.most_samples, *info.samples - job.first_sample);
}

void exclude_bands(Options& options, const Request& request, const Axes& axes, const Warn& warn) {
  for (const Band band : request.exclude) {
    const std::vector<BinRange> ranges = axes.bins_in(band);
    options.exclude.insert(options.exclude.end(), ranges.begin(), ranges.end());
    if (!ranges.empty()) continue;
    const std::size_t highest = axes.bins - axes.negative_bins - 1;
    warn(
        formatted("--exclude {:.12g}:{:.12g} holds no bin of length {}; they lie {:.6g} Hz apart, "
                  "from {:.12g} to {:.12g} Hz",
                  band.low, band.high, axes.length, axes.bin_width(),
                  axes.frequency(0, (highest + 1) % axes.bins), axes.frequency(0, highest)));
  }
}

void warn_of_gaps(const Request& request, const RecordingInfo& info, const StreamJob& job,
                  const Warn& warn) {
  if (!info.rate && request.options.scale == Scale::density) {
    warn("with no sample rate, the density is for a rate of 1 Hz; give --rate");
  }
  if (!info.rate && request.source.center) warn("--center has no effect without --rate");
  const auto within = [&](const CenterChange& tuning) {
    return tuning.sample > job.first_sample && tuning.sample - job.first_sample < job.most_samples;
  };
  const auto change = std::ranges::find_if(info.tunings, within);
  if (change != info.tunings.end() && (!request.exclude.empty() || !request.page.empty())) {
    warn(
        formatted("the frequency changes at sample {}; hits follow it, but --exclude and the "
                  "page's axis keep to the first one",
                  change->sample));
  }
}

/// The integration of each length.
std::map<std::size_t, std::size_t> products_of(const Request& request) {
  const std::vector<std::size_t> lengths =
      request.lengths.empty() ? std::vector<std::size_t>{1024} : request.lengths;
  const std::vector<std::size_t>& integrations = request.integrations;
  require_request(integrations.size() == 1 || integrations.size() == lengths.size(),
                  formatted("--integrate has {} numbers for {}; give one, or one for each length",
                            integrations.size(), count_of(lengths.size(), "length")));
  std::map<std::size_t, std::size_t> products;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const std::size_t integrate = integrations[i % integrations.size()];
    require_request(products.emplace(lengths[i], integrate).first->second == integrate,
                    formatted("--length has {} twice, with different integrations", lengths[i]));
  }
  return products;
}

void choose_band(StreamJob& job, const Request& request, const RecordingInfo& info) {
  job.band = info.coarse && !request.needs_sweep();
  job.channels = info.channels_read();
  require_request(job.band || job.channels * info.inputs() == 1,
                  "whitening, chirps and pulses take one stream of samples: give --channel, "
                  "--polarisation and, if there are several, --antenna. `gpudyno drift` searches "
                  "the whole band for drifting signals");
  if (!job.band) return;
  require_request(request.local() || request.exclude.empty(),
                  "in a telescope's band, --exclude needs the local detector");
  job.with_spikes = request.searches && !request.local();
  job.with_spectra = job.with_spectra || !job.with_spikes;
}

}  // namespace

StreamJob make_job(const Request& request, const Recording& recording, const Warn& warn) {
  const RecordingInfo& info = recording.info();
  const std::map<std::size_t, std::size_t> lengths = products_of(request);
  require_request(!lengths.empty() && lengths.size() <= most_lengths,
                  formatted("--length takes from 1 to {} lengths", most_lengths));
  require_request(lengths.size() == 1 || request.spectra.empty() ||
                      request.spectra.find("{length}") != std::string::npos,
                  "with several lengths, the name of --spectra needs {length} in it");
  require_request(!request.options.swap_iq || info.encoding.complex,
                  "--swap-iq needs complex samples, and these are real");
  if (!request.exclude.empty()) rate_for(info, "--exclude");
  if (request.chirps()) rate_for(info, request.sweep.chirp != 0 ? "--chirp" : "--chirp-range");
  require_request(request.spectra.empty() || request.sweep.chirp_range == 0,
                  "--spectra saves the rows of one rate: give --chirp, not --chirp-range");

  StreamJob job{.with_spectra = !request.spectra.empty() || !request.page.empty()};
  const bool as_filterbank = spectra_format(request.spectra) != SpectraFormat::npy;
  if (as_filterbank) rate_for(info, "a filterbank");
  choose_band(job, request, info);
  select_samples(job, request, info);
  warn_of_gaps(request, info, job, warn);
  for (const auto& [length, integrate] : lengths) {
    require_request(length >= 2 && length <= max_length,
                    formatted("--length must be from 2 to {}, not {}", max_length, length));
    require_request(
        request.options.overlap < length,
        formatted("--overlap counts samples, and must be below the length, {}", length));
    Options& options = job.lanes.emplace_back(request.options);
    options.format = recording.format();
    options.length = length;
    options.integrate = integrate;
    options.shift = options.shift || job.band || as_filterbank;
    // Alone, a channel of a lower sideband is turned over, so that its frequencies rise.
    if (!job.band && info.coarse && info.coarse->step_hz < 0) options.swap_iq = !options.swap_iq;
    require_request(job.channels * length <= max_fine_channels,
                    formatted("{} channels of length {} are over {} bins", job.channels, length,
                              max_fine_channels));
    if (request.overlap_share) {
      // The slack keeps 29% of 100 from being 28.
      const double samples = *request.overlap_share * static_cast<double>(length) + 1e-6;
      options.overlap = std::min(length - 1, static_cast<std::size_t>(samples));
    }
    options.decibels = options.decibels && !request.spectra.empty();
    options.sample_rate = info.rate.value_or(1);
    if (!job.band) exclude_bands(options, request, Axes(info, options, job.first_sample), warn);
  }
  return job;
}

std::uint64_t rows_of_lane(const Options& lane, std::uint64_t samples) {
  if (samples < lane.length) return 0;
  return ((samples - lane.length) / (lane.length - lane.overlap) + 1) / lane.integrate;
}

void require_one_row(const Request& request, std::uint64_t samples, const StreamJob& job) {
  const auto span_of = [](const Options& lane) {
    return (lane.integrate - 1) * (lane.length - lane.overlap) + lane.length;
  };
  const Options longest = std::ranges::max(job.lanes, {}, span_of);
  const std::uint64_t needed = span_of(longest);
  const std::string& name = request.source.name;
  require_request(
      samples >= needed,
      formatted("{}{} is too short: it has {}, and one row needs {}; lower "
                "--length{}",
                request.start || request.duration ? "the chosen part of " : "",
                name == "-" ? "standard input" : "'" + name + "'", count_of(samples, "sample"),
                needed, longest.integrate > 1 ? " or --integrate" : ""));
}

}  // namespace gpudyno::spectrum
