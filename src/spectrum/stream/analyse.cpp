#include "spectrum/stream/analyse.hpp"

#include <chrono>
#include <mutex>
#include <utility>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "device/topology.hpp"
#include "spectrum/stream/choose_device.hpp"
#include "spectrum/stream/job.hpp"
#include "spectrum/stream/non_finite.hpp"
#include "spectrum/stream/output_names.hpp"
#include "spectrum/stream/sinks.hpp"
#include "spectrum/stream/sweep_run.hpp"

namespace gpudyno::spectrum {
namespace {

using SteadyClock = std::chrono::steady_clock;

double seconds_since(SteadyClock::time_point start) {
  return std::chrono::duration<double>(SteadyClock::now() - start).count();
}

/// Carries warnings from the thread that reads a pipe over to the caller's.
class Mailbox {
 public:
  void post(const std::string& message) {
    const std::lock_guard lock(mutex_);
    messages_.push_back(message);
  }

  void deliver(const Warn& warn) {
    const std::lock_guard lock(mutex_);
    for (const std::string& message : std::exchange(messages_, {})) warn(message);
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> messages_;
};

std::vector<NamedOutput> outputs_of(const Request& request, const StreamJob& job) {
  std::vector<NamedOutput> names{{request.signals, hits_file_kind},
                                 {request.spikes, hits_file_kind},
                                 {request.pulses, hits_file_kind},
                                 {request.page, page_file}};
  for (const Options& lane : job.lanes)
    names.push_back({name_for_length(request.spectra, lane.length), spectra_file_kind});
  std::erase_if(names, [](const NamedOutput& one) { return one.name.empty(); });
  return names;
}

std::optional<double> points_of(const Request& request, const StreamJob& job,
                                const RecordingInfo& info) {
  if (!info.samples) return std::nullopt;
  double points = 0;
  for (const Options& lane : job.lanes) {
    points += static_cast<double>(job.most_samples) * static_cast<double>(lane.length) /
              static_cast<double>(lane.length - lane.overlap) *
              (request.sweeps() ? sweep_cost(request, lane, job.most_samples) : 1);
  }
  return points;
}

/// No bin exceeds its row's mean by more than the number of bins.
void warn_of_blind_lengths(const Request& request, const StreamJob& job, double threshold,
                           const Warn& warn) {
  if (request.local()) return;
  if (request.spikes.empty() && (job.with_spectra || request.sweep.pulses)) return;
  for (const Options& lane : job.lanes) {
    const auto most = static_cast<double>(is_real(lane.format) ? lane.length / 2 : lane.length);
    if (threshold < most) continue;
    warn(formatted("at length {} no spike can pass the threshold, {:.4g}", lane.length, threshold));
  }
}

std::uint64_t run_pipeline(BlockPipeline& pipeline, Format format, Sinks& sinks,
                           NonFinite& non_finite, const std::function<void(std::uint64_t)>& tick) {
  return pipeline.run({.samples =
                           [&](std::uint64_t first, const Input& input, Steps& steps) {
                             const NonFinite found(format, first, input);
                             if (found.any())
                               steps.emplace_back([&non_finite, found] { non_finite.add(found); });
                           },
                       .rows = [&](const RowBatch& rows, Steps& steps) { sinks.take(rows, steps); },
                       .tick = tick});
}

}  // namespace

Analysis analyse(Request request, const AnalysisObserver& observer) {
  const SteadyClock::time_point started = SteadyClock::now();
  Mailbox mailbox;
  Recording recording(request.source, [&](const std::string& message) { mailbox.post(message); });
  mailbox.deliver(observer.warn);
  const RecordingInfo& info = recording.info();
  request.sweep.detector =
      request.detector.value_or(info.kind == "SETI@home" ? Detector::seti : Detector::local);
  StreamJob job = make_job(request, recording, observer.warn);
  check_outputs(info.files, outputs_of(request, job));

  const SteadyClock::time_point device_asked = SteadyClock::now();
  job.threads = Topology().working_threads().size();
  const auto device =
      choose_device(request.device, points_of(request, job, info), job.threads, observer.warn);
  for (Options& lane : job.lanes) lane.device = device->spec().id;
  std::optional<BlockPipeline> pipeline;
  std::optional<SweepRun> sweep;
  if (request.sweeps()) {
    sweep.emplace(request, recording, *device, job, observer);
  } else {
    pipeline.emplace(recording, *device, job);
  }
  Analysis outcome{.name = request.source.name == "-" ? "standard input" : request.source.name,
                   .info = info,
                   .device = device->spec().id,
                   .device_name = device->spec().name,
                   .options = job.lanes.front(),
                   .overlap_share = request.overlap_share,
                   .sweep = request.sweep,
                   .with_signals = request.with_signals(),
                   .device_start_seconds = seconds_since(device_asked)};
  outcome.options.threshold = sweep ? sweep->threshold() : pipeline->plan(0).options().threshold;
  require_one_row(request, job.most_samples, job);
  warn_of_blind_lengths(request, job, outcome.options.threshold.value_or(0), observer.warn);

  Sinks sinks(request, info, job);
  NonFinite non_finite;
  const bool bounded = info.samples || request.duration;
  const auto tick = [&](std::uint64_t done) {
    mailbox.deliver(observer.warn);
    observer.progress(done, bounded ? std::optional(job.most_samples) : std::nullopt);
  };
  outcome.samples = sweep ? sweep->run(sinks, non_finite, tick)
                          : run_pipeline(*pipeline, recording.format(), sinks, non_finite, tick);
  if (sweep) outcome.search_seconds = sweep->search_seconds();
  outcome.partial =
      interrupted() && (outcome.samples < job.most_samples || (sweep && sweep->cut_short()));
  if (!outcome.partial) require_one_row(request, outcome.samples, job);
  if (outcome.partial) {
    if ((sweep ? sweep->rows() : rows_of_lane(job.lanes.front(), outcome.samples)) == 0)
      throw Error(Error::Kind::failure, "interrupted before the first row was whole");
    observer.warn("interrupted: the results are partial, and hold the rows that were finished");
    for (const NamedOutput& output : outputs_of(request, job)) {
      if (const auto kept = keep_earlier_file(output.name))
        observer.warn(formatted("the earlier '{}' is kept as '{}'", output.name, *kept));
    }
  }

  non_finite.report(info.rate, observer.warn);
  outcome.searches = sinks.finish(observer.warn);
  outcome.bytes =
      outcome.samples * info.channels * info.encoding.parts() * info.encoding.part_bytes;
  outcome.seconds = seconds_since(started);
  return outcome;
}

}  // namespace gpudyno::spectrum
