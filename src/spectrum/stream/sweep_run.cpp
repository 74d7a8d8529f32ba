#include "spectrum/stream/sweep_run.hpp"

#include <algorithm>
#include <chrono>
#include <future>

#include "core/format.hpp"
#include "spectrum/detect/rates.hpp"
#include "spectrum/stream/dropout.hpp"
#include "spectrum/stream/job.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t file_block_samples = std::size_t{1} << 22;
/// A pipe may be a live receiver, whose hits should not wait long.
constexpr std::size_t pipe_block_samples = std::size_t{1} << 18;
/// Each thread has scratch memory for a transform, of some 30 bytes a point.
constexpr std::size_t points_in_threads = std::size_t{1} << 25;

SweepOptions sweep_options(const Request& request, const RecordingInfo& info,
                           const StreamJob& job) {
  SweepOptions options = request.sweep;
  options.lanes = job.lanes;
  for (Options& lane : options.lanes) {
    const std::size_t affordable = points_in_threads / lane.length;
    lane.threads = static_cast<int>(std::clamp<std::size_t>(affordable, 1, job.threads));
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
  const double each_rate = 1 + (request.sweep.pulses ? folding : 0);
  return static_cast<double>(ChirpRates(request.sweep, lane).count()) * each_rate +
         (request.sweep.whiten ? 20 : 0);
}

SweepRun::SweepRun(const Request& request, Recording& recording, Device& device,
                   const StreamJob& job, const AnalysisObserver& observer)
    : request_(request),
      recording_(recording),
      device_(device),
      job_(job),
      observer_(observer),
      sweep_(sweep_options(request, recording.info(), job), listener()) {
  require_one_row(request, job.most_samples, job);
  if (recording.seekable()) check_segments(job.most_samples);
  if (request.sweep.chirp_range > 0) announce_rates();
  if (!request.sweep.chirp_step) warn_of_coarse_step();
}

SweepListener SweepRun::listener() {
  SweepListener made{
      .spikes = [this](std::size_t lane,
                       std::span<const Hit> hits) { sinks_->take_spikes(lane, hits); },
      .pulses = [this](std::size_t lane,
                       std::span<const Hit> hits) { sinks_->take_pulses(lane, hits, sweep_); },
      .progress =
          [this](double samples) { tick_(searched_ = static_cast<std::uint64_t>(samples)); }};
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

/// The default step suits one transform, and a train must stay in its bin for a whole segment.
void SweepRun::warn_of_coarse_step() const {
  for (std::size_t lane = 0; lane < job_.lanes.size(); ++lane) {
    const LaneStatus status = sweep_.status(lane);
    if (status.rates == 1 || status.segment == 0) continue;
    const Options& options = job_.lanes[lane];
    const std::size_t hops = status.segment * options.integrate;
    const double fine =
        options.sample_rate * options.sample_rate /
        static_cast<double>(options.length * hops * (options.length - options.overlap));
    if (fine >= status.chirp_step) continue;
    observer_.warn(formatted(
        "at length {} the rates lie {:.4g} Hz/s apart, and pulse trains between them can be "
        "missed; --chirp-step {:.3g} keeps each in its bin",
        options.length, status.chirp_step, fine));
    return;
  }
}

void SweepRun::warn_of_dropout(std::uint64_t first, const Input& input) {
  if (!request_.sweep.whiten || dropout_seen_) return;
  const auto place = find_dropout(recording_.format(), input, job_.lanes.front().length);
  if (!place) return;
  dropout_seen_ = true;
  observer_.warn(formatted(
      "the recording has a gap around sample {}; whitening leaks into gaps and makes false hits "
      "there, which --start and --duration can leave out",
      first + *place));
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
                                        (request_.options.integrate > 1 ? " or --integrate" : "") +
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

std::uint64_t SweepRun::run(Sinks& sinks, NonFinite& non_finite,
                            const std::function<void(std::uint64_t)>& tick) {
  sinks_ = &sinks;
  tick_ = tick;
  const std::size_t block =
      std::min(job_.most_samples, recording_.seekable() ? file_block_samples : pipe_block_samples);
  const std::size_t block_bytes = block * sample_bytes(recording_.format());
  const Buffer memory = device_.allocate_pinned(2 * block_bytes);
  const auto place = [&](std::uint64_t first) {
    return memory.span().pointer<char>() + first / block % 2 * block_bytes;
  };
  const auto read = [&](std::uint64_t first) -> std::size_t {
    const std::size_t wanted = std::min(block, job_.most_samples - first);
    return wanted == 0 ? 0 : recording_.read(job_.first_sample + first, wanted, place(first));
  };

  // One block is read while the one before it is searched.
  std::future<std::size_t> next = std::async(std::launch::async, read, 0);
  const Handle<Recording*> stopper(&recording_, [](Recording* open) { open->abandon(); });
  std::uint64_t samples = 0;
  while (next.valid()) {
    while (next.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
      tick(searched_);
    const Input input{place(samples), next.get()};
    if (input.count == block) next = std::async(std::launch::async, read, samples + block);
    non_finite.add({recording_.format(), job_.first_sample + samples, input});
    warn_of_dropout(job_.first_sample + samples, input);
    timed([&] { sweep_.add(input); });
    tick(searched_);
    samples += input.count;
  }
  timed([&] { sweep_.finish(); });

  require_one_row(request_, samples, job_);
  if (!recording_.seekable()) check_segments(samples);
  for (std::size_t lane = 0; lane < job_.lanes.size(); ++lane)
    sinks.take_status(lane, sweep_.status(lane));
  return samples;
}

}  // namespace gpudyno::spectrum
