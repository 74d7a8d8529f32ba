#include "spectrum/stream/analyse.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "device/topology.hpp"
#include "spectrum/stream/choose_device.hpp"
#include "spectrum/stream/filterbank_run.hpp"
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

std::vector<NamedOutput> outputs_of(const Request& request, const std::vector<Options>& lanes) {
  std::vector<NamedOutput> names{{request.signals, hits_file_kind},
                                 {request.spikes, hits_file_kind},
                                 {request.pulses, hits_file_kind},
                                 {request.page, page_file}};
  for (const Options& lane : lanes)
    names.push_back(
        {name_for_length(request.spectra, lane.length), spectra_file_kind(request.spectra)});
  std::erase_if(names, [](const NamedOutput& one) { return one.name.empty(); });
  return names;
}

std::optional<double> points_of(const Request& request, const StreamJob& job,
                                const RecordingInfo& info, bool sweeps) {
  if (!info.samples) return std::nullopt;
  double points = 0;
  for (const Options& lane : job.lanes) {
    points += static_cast<double>(job.most_samples) * static_cast<double>(lane.length) /
              static_cast<double>(lane.length - lane.overlap) *
              (sweeps ? sweep_cost(request, lane, job.most_samples) : 1);
  }
  return points * static_cast<double>(job.channels * info.inputs());
}

/// No bin exceeds its row's mean by more than the number of bins.
void warn_of_blind_lengths(const Request& request, const StreamJob& job, double threshold,
                           const Warn& warn) {
  if (request.local() || !request.searches) return;
  if (request.spikes.empty() && (job.with_spectra || request.sweep.pulses)) return;
  for (const Options& lane : job.lanes) {
    const auto most = static_cast<double>(is_real(lane.format) ? lane.length / 2 : lane.length);
    if (threshold < most) continue;
    warn(formatted("at length {} no spike can pass the threshold, {:.4g}", lane.length, threshold));
  }
}

std::uint64_t run_pipeline(BlockPipeline& pipeline, const Recording& recording, Sinks& sinks,
                           NonFinite& non_finite, const std::function<void(std::uint64_t)>& tick) {
  Consumer consumer{.rows =
                        [&](const RowBatch& rows, Steps& steps) {
                          sinks.take_for_search(rows, steps);
                          sinks.take_for_file(rows, steps);
                        },
                    .tick = tick};
  if (!recording.info().coarse) {
    consumer.samples = [&](std::uint64_t first, const Input& input, Steps& steps) {
      const NonFinite found(recording.format(), first, input);
      if (found.any()) steps.emplace_back([&non_finite, found] { non_finite.add(found); });
    };
  }
  return pipeline.run(consumer);
}

std::vector<SinkLane> sink_lanes(const StreamJob& job, const RecordingInfo& info) {
  std::vector<SinkLane> lanes;
  for (const Options& options : job.lanes) {
    const Axes axes(info, options, job.first_sample, job.band);
    lanes.push_back(
        {axes, options,
         info.samples ? std::optional(rows_of_lane(options, job.most_samples)) : std::nullopt,
         axes.header(info.observation)});
  }
  return lanes;
}

/// The search of a band is the host's work, and far slower than its transforms on a GPU.
bool wants_search_of_band(const Request& request) {
  return request.spectra.empty() || !request.spikes.empty() || !request.signals.empty() ||
         !request.page.empty();
}

void announce_partial(bool any_row, const std::vector<NamedOutput>& outputs, const Warn& warn) {
  if (!any_row) throw Error(Error::Kind::failure, "interrupted before the first row was whole");
  warn("interrupted: the results are partial, and hold the rows that were finished");
  keep_earlier_outputs(outputs, warn);
}

/// A GPU takes a fifth of a second to start, in which a disk can bring the first samples into the
/// page cache.
void read_ahead(const std::stop_token& stop, Recording& recording, const StreamJob& job) {
  if (!recording.seekable()) return;
  const std::size_t piece =
      ceil_div(MiB, std::max(recording.time_bytes(), recording.info().stored_bytes(1)));
  std::vector<char> ignored(piece * recording.time_bytes());
  try {
    for (std::uint64_t done = 0; done < job.most_samples && !stop.stop_requested(); done += piece)
      recording.read(job.first_sample + done, std::min(piece, job.most_samples - done),
                     ignored.data());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run meets it again, and reports it
  }
}

Analysis analyse_filterbank(Request& request, Filterbank& file, const AnalysisObserver& observer,
                            SteadyClock::time_point started) {
  request.sweep.detector = request.detector.value_or(Detector::local);
  request.searches = wants_search_of_band(request);
  FilterbankRun run(request, file, observer.warn);
  const std::vector<NamedOutput> outputs = outputs_of(request, {run.lane().options});
  check_outputs(run.info().files, outputs);
  Sinks sinks(request, {run.lane()});
  const std::unique_ptr<Device> device = choose_device("cpu", 0, 1, observer.warn);
  Analysis outcome{.name = file.name,
                   .info = run.info(),
                   .device = device->spec().id,
                   .device_name = device->spec().name,
                   .options = run.lane().options,
                   .sweep = request.sweep,
                   .coarse_origin = file.coarse_origin,
                   .searched = request.searches,
                   .with_signals = request.with_signals()};
  outcome.options.threshold = sinks.threshold();
  outcome.samples = run.run(sinks, Topology().working_threads().size(),
                            [&](std::uint64_t done) { observer.progress(done, run.rows()); });
  outcome.partial = outcome.samples < run.rows();
  if (outcome.partial) announce_partial(outcome.samples > 0, outputs, observer.warn);
  outcome.searches = sinks.finish(observer.warn);
  outcome.bytes = outcome.samples * run.lane().axes.bins * file.header.ifs * file.stored_bits / 8;
  outcome.seconds = seconds_since(started);
  return outcome;
}

Analysis analyse_samples(Request& request, const AnalysisObserver& observer,
                         SteadyClock::time_point started) {
  Mailbox mailbox;
  Recording recording(request.source, [&](const std::string& message) { mailbox.post(message); });
  mailbox.deliver(observer.warn);
  const RecordingInfo& info = recording.info();
  request.sweep.detector =
      request.detector.value_or(info.kind == "SETI@home" ? Detector::seti : Detector::local);
  request.searches = !info.coarse || request.needs_sweep() || wants_search_of_band(request);
  StreamJob job = make_job(request, recording, observer.warn);
  const std::vector<NamedOutput> outputs = outputs_of(request, job.lanes);
  check_outputs(info.files, outputs);
  const bool sweeps = request.needs_sweep() || (request.local() && !job.band);

  const SteadyClock::time_point device_asked = SteadyClock::now();
  job.threads = Topology().working_threads().size();
  std::jthread early_reader(read_ahead, std::ref(recording), std::cref(job));
  const auto device = choose_device(request.device, points_of(request, job, info, sweeps),
                                    job.threads, observer.warn);
  early_reader = {};
  for (Options& lane : job.lanes) lane.device = device->spec().id;
  std::optional<BlockPipeline> pipeline;
  std::optional<SweepRun> sweep;
  if (sweeps) {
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
                   .searched = request.searches,
                   .with_signals = request.with_signals(),
                   .device_start_seconds = seconds_since(device_asked)};
  for (const Options& lane : job.lanes) outcome.integrations.push_back(lane.integrate);
  require_one_row(request, job.most_samples, job);
  Sinks sinks(request, sink_lanes(job, info));
  outcome.options.threshold =
      sinks.threshold().value_or(sweep ? sweep->threshold() : pipeline->threshold());
  warn_of_blind_lengths(request, job, outcome.options.threshold.value_or(0), observer.warn);

  NonFinite non_finite;
  const bool bounded = info.samples || request.duration;
  const auto tick = [&](std::uint64_t done) {
    mailbox.deliver(observer.warn);
    observer.progress(done, bounded ? std::optional(job.most_samples) : std::nullopt);
  };
  outcome.samples = sweep ? sweep->run(sinks, non_finite, tick)
                          : run_pipeline(*pipeline, recording, sinks, non_finite, tick);
  if (sweep) outcome.search_seconds = sweep->search_seconds();
  outcome.partial =
      interrupted() && (outcome.samples < job.most_samples || (sweep && sweep->cut_short()));
  if (outcome.partial) {
    const auto has_row = [&](const Options& lane) {
      return rows_of_lane(lane, outcome.samples) > 0;
    };
    announce_partial(sweep ? sweep->rows() > 0 : std::ranges::any_of(job.lanes, has_row), outputs,
                     observer.warn);
  } else {
    require_one_row(request, outcome.samples, job);
  }

  non_finite.report(info.rate, observer.warn);
  outcome.searches = sinks.finish(observer.warn);
  outcome.bytes = info.stored_bytes(outcome.samples);
  outcome.seconds = seconds_since(started);
  return outcome;
}

}  // namespace

Analysis analyse(Request request, const AnalysisObserver& observer) {
  const SteadyClock::time_point started = SteadyClock::now();
  const std::unique_ptr<Filterbank> filterbank =
      open_filterbank(request.source.name, request.source.coarse_width, observer.warn);
  return filterbank ? analyse_filterbank(request, *filterbank, observer, started)
                    : analyse_samples(request, observer, started);
}

}  // namespace gpudyno::spectrum
