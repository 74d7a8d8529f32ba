#include "spectrum/stream/analyse.hpp"

#include <chrono>
#include <deque>
#include <mutex>
#include <utility>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "device/topology.hpp"
#include "spectrum/stream/choose_device.hpp"
#include "spectrum/stream/hits_file.hpp"
#include "spectrum/stream/job.hpp"
#include "spectrum/stream/non_finite.hpp"
#include "spectrum/stream/output_names.hpp"
#include "spectrum/stream/overview.hpp"
#include "spectrum/stream/spectra_file.hpp"
#include "spectrum/stream/tally.hpp"

namespace gpudyno::spectrum {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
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

/// Everything that rows go into.
class Sinks {
 public:
  Sinks(const Request& request, const RecordingInfo& info, const Job& job,
        const Pipeline& pipeline) {
    for (std::size_t i = 0; i < job.lanes.size(); ++i) {
      const Plan& plan = pipeline.plan(i);
      LaneSinks& lane = lanes_.emplace_back(Axes(info, plan.options(), job.first_sample));
      if (!request.page.empty()) lane.overview.emplace(lane.axes, plan.options());
      if (request.spectra.empty()) continue;
      lane.spectra.emplace(
          name_for_length(request.spectra, lane.axes.length), plan.bins(),
          info.samples ? std::optional(plan.rows(job.most_samples)) : std::nullopt);
    }
    if (!request.spikes.empty())
      hits_.emplace(request.spikes, lanes_.size(), info.rate.has_value());
  }

  void take(const RowBatch& rows, Steps& steps) {
    LaneSinks& lane = lanes_[rows.lane];
    if (lane.overview) lane.overview->add(rows);
    Harvest harvest(rows);
    std::string lines = hits_ ? hits_->lines(lane.axes, harvest.hits) : "";
    steps.emplace_back([this, &lane, rows, harvest = std::move(harvest), lines = std::move(lines)] {
      lane.tally.add(harvest);
      if (lane.spectra) lane.spectra->write(rows.spectra);
      if (hits_) hits_->write(rows.lane, lines);
    });
  }

  /// No file appears until all of them have been written to the end.
  std::vector<Search> finish(const Warn& warn) {
    std::vector<Search> searches;
    for (LaneSinks& lane : lanes_) {
      Search& search = searches.emplace_back(Search{lane.axes});
      lane.tally.finish(search, warn);
      if (lane.overview) search.picture = lane.overview->picture();
      if (lane.spectra) lane.spectra->finish();
    }
    if (hits_) hits_->finish();
    for (LaneSinks& lane : lanes_) {
      if (lane.spectra) lane.spectra->commit();
    }
    if (hits_) hits_->commit();
    return searches;
  }

 private:
  struct LaneSinks {
    explicit LaneSinks(Axes own) : axes(std::move(own)) {}

    Axes axes;
    Tally tally;
    std::optional<SpectraFile> spectra;
    std::optional<Overview> overview;
  };

  std::deque<LaneSinks> lanes_;
  std::optional<HitsFile> hits_;
};

std::vector<std::string> outputs_of(const Request& request, const Job& job) {
  std::vector<std::string> names{request.spikes, request.page};
  for (const Options& lane : job.lanes)
    names.push_back(name_for_length(request.spectra, lane.length));
  std::erase(names, "");
  return names;
}

std::optional<double> points_of(const Job& job, const RecordingInfo& info) {
  if (!info.samples) return std::nullopt;
  double points = 0;
  for (const Options& lane : job.lanes) {
    points += static_cast<double>(job.most_samples) * static_cast<double>(lane.length) /
              static_cast<double>(lane.length - lane.overlap);
  }
  return points;
}

/// No bin exceeds its row's mean by more than the number of bins.
void warn_of_blind_lengths(const Request& request, const Job& job, double threshold,
                           const Warn& warn) {
  if (request.spikes.empty() && job.with_spectra) return;
  for (const Options& lane : job.lanes) {
    const auto most = static_cast<double>(is_real(lane.format) ? lane.length / 2 : lane.length);
    if (threshold < most) continue;
    warn(formatted("at length {} no spike can pass the threshold, {:.4g}", lane.length, threshold));
  }
}

}  // namespace

Outcome analyse(const Request& request, const Observer& observer) {
  const Clock::time_point started = Clock::now();
  Mailbox mailbox;
  Recording recording(request.source, [&](const std::string& message) { mailbox.post(message); });
  mailbox.deliver(observer.warn);
  const RecordingInfo& info = recording.info();
  Job job = make_job(request, recording, observer.warn);
  check_outputs(info.files, outputs_of(request, job));

  const Clock::time_point device_asked = Clock::now();
  job.threads = Topology().working_threads().size();
  const auto device =
      choose_device(request.device, points_of(job, info), job.threads, observer.warn);
  for (Options& lane : job.lanes) lane.device = device->spec().id;
  Pipeline pipeline(recording, *device, job);
  Outcome outcome{.name = request.source.name == "-" ? "standard input" : request.source.name,
                  .info = info,
                  .device = device->spec().id,
                  .device_name = device->spec().name,
                  .options = pipeline.plan(0).options(),
                  .device_start_seconds = seconds_since(device_asked)};
  const std::uint64_t longest_row = pipeline.plan(job.lanes.size() - 1).samples(1);
  require_one_row(request, job.most_samples, longest_row);
  warn_of_blind_lengths(request, job, outcome.options.threshold.value_or(0), observer.warn);

  Sinks sinks(request, info, job, pipeline);
  NonFinite non_finite;
  const bool bounded = info.samples || request.duration;
  outcome.samples = pipeline.run(
      {.samples =
           [&](std::uint64_t first, const Input& input, Steps& steps) {
             const NonFinite found(recording.format(), first, input);
             if (found.any()) steps.emplace_back([&non_finite, found] { non_finite.add(found); });
           },
       .rows = [&](const RowBatch& rows, Steps& steps) { sinks.take(rows, steps); },
       .tick =
           [&](std::uint64_t done) {
             if (interrupted()) throw Error(Error::Kind::failure, "interrupted");
             mailbox.deliver(observer.warn);
             observer.progress(done, bounded ? std::optional(job.most_samples) : std::nullopt);
           }});
  require_one_row(request, outcome.samples, longest_row);

  non_finite.report(info.rate, observer.warn);
  outcome.searches = sinks.finish(observer.warn);
  outcome.bytes =
      outcome.samples * info.channels * info.encoding.parts() * info.encoding.part_bytes;
  outcome.seconds = seconds_since(started);
  return outcome;
}

}  // namespace gpudyno::spectrum
