#include "spectrum/stream/sweep_run.hpp"

#include <algorithm>
#include <chrono>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "spectrum/detect/rates.hpp"
#include "spectrum/stream/job.hpp"

namespace gpudyno::spectrum {
namespace {

/// After an interrupt, the samples that have been read get so long to be searched.
constexpr std::chrono::seconds grace(2);
/// Each thread has scratch memory for a transform, of some 30 bytes a point.
constexpr std::size_t points_in_threads = std::size_t{1} << 25;

/// Leaves a Sweep from within its listener.
struct GraceOver : std::exception {};

SweepOptions sweep_options(const Request& request, const RecordingInfo& info,
                           const StreamJob& job) {
  SweepOptions options = request.sweep;
  options.lanes = job.lanes;
  // Threads meet at barriers, where one that shares its core with a busy reader holds up all.
  const std::size_t threads =
      job.threads - (request.needs_sweep() ? 0 : reading_cores(job.threads));
  for (Options& lane : options.lanes) {
    const std::size_t affordable = points_in_threads / lane.length;
    lane.threads = static_cast<int>(std::clamp<std::size_t>(affordable, 1, threads));
  }
  if (info.samples || request.duration) options.most_samples = job.most_samples;
  return options;
}

std::string lengths_named(const std::vector<std::string>& lengths) {
  return (lengths.size() == 1 ? "length " : "lengths ") + joined(lengths, ", ");
}

}  // namespace

double sweep_cost(const Request& request, const Options& lane, std::uint64_t samples) {
  const std::size_t segment =
      request.sweep.segment.value_or(std::min(rows_of_lane(lane, samples), max_segment));
  const double folding =
      2 + static_cast<double>(segment) / 30 / static_cast<double>(lane.integrate);
  std::size_t pulse_rates = 0;
  if (request.sweep.pulses)
    pulse_rates = ChirpRates(request.sweep, lane, std::max<std::size_t>(segment, 1)).count();
  return static_cast<double>(ChirpRates(request.sweep, lane).count()) +
         static_cast<double>(pulse_rates) * folding + (request.sweep.whiten ? 20 : 0);
}

SweepRun::SweepRun(const Request& request, Recording& recording, Device& device,
                   const StreamJob& job, const AnalysisObserver& observer)
    : request_(request),
      recording_(recording),
      job_(job),
      observer_(observer),
      sweep_(sweep_options(request, recording.info(), job), listener()),
      feed_(recording, device, job, request.local()) {
  require_one_row(request, job.most_samples, job);
  if (recording.seekable()) check_segments(job.most_samples);
  if (request.sweep.chirp_range > 0) announce_rates();
}

SweepListener SweepRun::listener() {
  SweepListener made{
      .spikes = [this](std::size_t lane,
                       std::span<const Hit> hits) { sinks_->take_spikes(lane, hits); },
      .pulses = [this](std::size_t lane,
                       std::span<const Hit> hits) { sinks_->take_pulses(lane, hits, sweep_); },
      .progress =
          [this](double samples) {
            searched_ = static_cast<std::uint64_t>(samples);
            tick();
          }};
  if (!job_.with_spectra) return made;
  made.rows = [this](std::size_t lane, std::uint64_t first, const Output& rows) {
    const std::size_t count = rows.spikes.size() / job_.lanes[lane].spikes_per_row;
    sinks_->take_spectra({lane, first, count, rows.spectra, rows.spikes});
  };
  return made;
}

void SweepRun::announce_rates() const {
  std::vector<std::string> counts;
  std::vector<std::string> only_zero;
  double least_step = 0;
  for (std::size_t lane = job_.lanes.size(); lane-- > 0;) {
    const LaneStatus status = sweep_.status(lane);
    const std::size_t length = job_.lanes[lane].length;
    if (status.pulse_rates > status.rates) {
      counts.push_back(formatted("{} at length {} ({} for pulses)", count_of(status.rates, "rate"),
                                 length, status.pulse_rates));
      continue;
    }
    if (status.rates > 1) {
      counts.push_back(counts.empty() ? formatted("{} rates at length {}", status.rates, length)
                                      : formatted("{} at {}", status.rates, length));
      continue;
    }
    if (only_zero.empty()) least_step = status.chirp_step;
    only_zero.insert(only_zero.begin(), std::to_string(length));
  }
  if (!only_zero.empty()) {
    observer_.warn(formatted(
        "at {} only the rate 0 is tried, as the step, {:.4g} Hz/s{}, is wider than the range",
        lengths_named(only_zero), least_step, only_zero.size() > 1 ? " or more" : ""));
  }
  if (!counts.empty() && observer_.announce) observer_.announce("trying " + joined(counts, ", "));
}

/// A length with too few rows is passed over, unless that leaves none.
void SweepRun::check_segments(std::uint64_t samples) const {
  if (!request_.sweep.pulses) return;
  std::vector<std::string> too_short;
  std::uint64_t most_rows = 0;
  for (std::size_t lane = 0; lane < job_.lanes.size(); ++lane) {
    if (sweep_.status(lane).segment > 0) continue;
    too_short.push_back(std::to_string(job_.lanes[lane].length));
    most_rows = std::max(most_rows, rows_of_lane(job_.lanes[lane], samples));
  }
  if (too_short.empty()) return;
  const std::string cause =
      formatted("{} {} rows, and at {} the recording has {}{}",
                request_.sweep.segment ? "the segment is" : "a segment needs at least",
                request_.sweep.segment.value_or(min_segment), lengths_named(too_short),
                too_short.size() > 1 ? "at most " : "", most_rows);
  if (too_short.size() == job_.lanes.size()) {
    throw Error(Error::Kind::input, "cannot search for pulses: " + cause + "; lower --length" +
                                        (job_.lanes[0].integrate > 1 ? " or --integrate" : "") +
                                        (most_rows >= min_segment ? " or --segment" : ""));
  }
  observer_.warn("some lengths are not searched for pulses: " + cause);
}

void SweepRun::timed(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  search_seconds_ +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void SweepRun::tick() {
  tick_(searched_);
  if (!interrupted()) return;
  const auto now = std::chrono::steady_clock::now();
  if (!deadline_) deadline_ = now + grace;
  if (now > *deadline_) throw GraceOver();
}

std::uint64_t SweepRun::run(Sinks& sinks, NonFinite& non_finite,
                            const std::function<void(std::uint64_t)>& tick) {
  sinks_ = &sinks;
  tick_ = tick;
  const auto search = [&](const FedBlock& block) {
    samples_ += block.input.count;
    non_finite.add(block.non_finite);
    clipping_.add(block.clipping);
    timed([&] { sweep_.add(block.input); });
    this->tick();
  };
  try {
    feed_.run(search, [this] { this->tick(); });
    timed([&] { sweep_.finish(); });
  } catch (const GraceOver&) {
    cut_short_ = true;
  }
  if (!interrupted()) {
    require_one_row(request_, samples_, job_);
    if (!recording_.seekable()) check_segments(samples_);
  }
  clipping_.report(observer_.warn);
  for (std::size_t lane = 0; lane < job_.lanes.size(); ++lane)
    sinks.take_status(lane, sweep_.status(lane));
  return samples_;
}

}  // namespace gpudyno::spectrum
