#include "spectrum/drift/survey.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>
#include <set>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/output_file.hpp"
#include "core/text.hpp"
#include "device/topology.hpp"
#include "spectrum/drift/lists.hpp"
#include "spectrum/fft/setup.hpp"
#include "spectrum/stream/choose_device.hpp"
#include "spectrum/stream/output_names.hpp"

namespace gpudyno::spectrum {
namespace {

/// Another scan is searched again near each event, down to this. Interference is often just weaker.
constexpr double second_look_snr = 5;
constexpr std::size_t most_pictured = 24;
constexpr std::uint64_t least_guessed_coarse_width = 1024;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Where a filterbank does not say how wide its coarse channels are, steady spikes in the very
/// middle of most of some equal parts do.
void drop_dc_spikes(ScanFacts& facts, std::vector<DriftSignal>& signals) {
  const auto channel_of = [&](const DriftSignal& one) -> std::uint64_t {
    const double channel = (one.frequency_hz - facts.hz_of(0)) / facts.step_hz();
    const bool spike = one.drift_hz_s == 0 && one.width_hz < 1.5 * std::abs(facts.step_hz()) &&
                       std::abs(channel - std::round(channel)) < 0.2;
    return spike ? std::llround(channel) : 0;
  };
  std::uint64_t most = 0;
  const std::uint64_t channels = facts.header.channels;
  for (std::uint64_t parts = 1; parts * least_guessed_coarse_width <= channels; ++parts) {
    if (channels % parts != 0) continue;
    const std::uint64_t width = channels / parts;
    const auto count = static_cast<std::uint64_t>(std::ranges::count_if(
        signals, [&](const DriftSignal& one) { return channel_of(one) % width == width / 2; }));
    if (count <= most || 2 * count <= parts) continue;
    most = count;
    facts.header.coarse_width = width;
    facts.coarse_origin = "by the steady spikes in their middles";
  }
  if (most == 0) return;
  const std::uint64_t width = *facts.header.coarse_width;
  std::erase_if(signals,
                [&](const DriftSignal& one) { return channel_of(one) % width == width / 2; });
}

class SurveyRun {
 public:
  SurveyRun(const SurveyRequest& request, const SurveyObserver& observer)
      : request_(request), observer_(observer), survey_{.request = request} {
    open_scans();
    set_times();
    if (!request.cadence.empty()) cadence_.emplace(request.cadence, all_facts(), observer.warn);
    check_names();
  }

  Survey run() {
    const double asked = seconds_now();
    const std::size_t threads = Topology().working_threads().size();
    double cost = 0;
    for (const auto& scan : scans_) cost += scan->cost();
    device_ = choose_device(request_.device, cost, threads, observer_.warn);
    for (const auto& scan : scans_) scan->prepare(*device_, threads);
    DriftSearch search(*device_, threads);
    survey_.device = device_->spec().id;
    survey_.device_name = device_->spec().name;
    survey_.device_start_seconds = seconds_now() - asked;

    choose_threshold();
    for (std::size_t i = 0; i < scans_.size() && !survey_.partial; ++i) search_scan(search, i);
    survey_.search_seconds = seconds_now() - asked - survey_.device_start_seconds;
    std::ranges::stable_sort(survey_.signals, std::greater(), &DriftSignal::snr);
    if (too_fast_ > 0) {
      observer_.warn(formatted(
          "{} faster than --max-drift, up to {:.3g} Hz/s, and left out",
          too_fast_ == 1 ? "1 signal is" : formatted("{} signals are", too_fast_), fastest_));
    }
    if (cadence_ && !survey_.partial) find_events(search);
    if (request_.injections > 0 && !survey_.partial) inject(search);
    if (!request_.page.empty() && !survey_.partial) draw();
    survey_.scans = all_facts();
    write_lists();
    return std::move(survey_);
  }

 private:
  /// A shell's NAME.*.raw names every file of one recording.
  void open_scans() {
    std::set<std::filesystem::path> continued;
    std::error_code ignored;
    for (const std::string& name : request_.files) {
      if (continued.contains(std::filesystem::weakly_canonical(name, ignored))) continue;
      ScanOptions options = request_.scan;
      options.source.name = name;
      const std::vector<std::string>& files =
          scans_.emplace_back(open_scan(options, observer_.warn))->facts.files;
      for (std::size_t i = 1; i < files.size(); ++i)
        continued.insert(std::filesystem::weakly_canonical(files[i], ignored));
    }
  }

  void set_times() {
    const auto start_of = [](const auto& scan) {
      return scan->facts.header.observation.start_mjd.value_or(0);
    };
    std::set<double> starts;
    for (const auto& scan : scans_) starts.insert(start_of(scan));
    const bool dated =
        !starts.contains(0) && (request_.cadence.empty() || starts.size() == scans_.size());
    if (!dated && scans_.size() > 1)
      observer_.warn(
          "the scans do not each have a start time of their own, so they are taken to follow one "
          "another without a pause");
    double end = 0;
    for (const auto& scan : scans_) {
      scan->facts.start_seconds =
          dated ? (start_of(scan) - start_of(scans_[0])) * seconds_per_day : end;
      end += scan->facts.seconds;
    }
  }

  [[nodiscard]] std::vector<ScanFacts> all_facts() const {
    std::vector<ScanFacts> facts;
    facts.reserve(scans_.size());
    for (const auto& scan : scans_) facts.push_back(scan->facts);
    return facts;
  }

  void check_names() {
    require_option(
        scans_.size() == 1 || request_.dat.empty() || contains(request_.dat, "{name}"),
        "a .dat file holds one scan, so with several the name of --dat needs {name} in it");
    outputs_ = {{request_.signals, hits_file_kind},
                {request_.events, hits_file_kind},
                {request_.page, page_file}};
    std::vector<std::string> inputs;
    for (const auto& scan : scans_) {
      outputs_.push_back({name_for_scan(request_.dat, scan->facts), dat_file_kind});
      inputs.insert(inputs.end(), scan->facts.files.begin(), scan->facts.files.end());
    }
    std::erase_if(outputs_, [](const NamedOutput& one) { return one.name.empty(); });
    check_outputs(inputs, outputs_);
  }

  void choose_threshold() {
    for (const auto& scan : scans_) survey_.snr = std::max(survey_.snr, default_drift_snr(*scan));
    survey_.snr = request_.snr.value_or(survey_.snr);
    for (const auto& scan : scans_) {
      survey_.false_signals += false_drifters(*scan, survey_.snr);
      for (const Sheet& sheet : scan->sheets)
        survey_.most_rows = std::max(survey_.most_rows, sheet.shape.rows);
    }
  }

  [[nodiscard]] std::function<void(double)> progress_of(const char* work, std::size_t scan) const {
    return [this, scan,
            label = formatted("{} {}", work,
                              std::filesystem::path(scans_[scan]->facts.name).filename().string())](
               double share) {
      observer_.progress((static_cast<double>(scan) + share) / static_cast<double>(scans_.size()),
                         label);
    };
  }

  /// With their scan, and times from the first one's start.
  [[nodiscard]] std::vector<DriftSignal> placed(std::vector<DriftSignal> signals,
                                                std::size_t scan) const {
    for (DriftSignal& one : signals) {
      one.time_s += scans_[scan]->facts.start_seconds;
      one.scan = scan;
    }
    return signals;
  }

  void search_scan(DriftSearch& search, std::size_t scan) {
    ScanFacts& facts = scans_[scan]->facts;
    ScanFinds finds =
        search.run(*scans_[scan], {.snr = survey_.snr, .tick = progress_of("searching", scan)});
    survey_.partial = !finds.whole;
    survey_.bursts += finds.bursts;
    if (!facts.length && !facts.header.coarse_width) drop_dc_spikes(facts, finds.signals);
    for (const DriftSignal& one : placed(std::move(finds.signals), scan)) {
      everything_.push_back(one);
      const double speed = std::abs(one.drift_hz_s);
      if (speed >
          request_.scan.max_drift + (std::abs(facts.step_hz()) + one.width_hz) / one.duration_s) {
        ++too_fast_;
        fastest_ = std::max(fastest_, speed);
      } else if (speed < request_.min_drift) {
        ++survey_.too_slow;
      } else {
        survey_.signals.push_back(one);
      }
    }
  }

  void find_events(DriftSearch& search) {
    std::vector<DriftEvent> events = cadence_->chains(survey_.signals);
    for (std::size_t scan = 0; scan < scans_.size(); ++scan) {
      if (!cadence_->on_target(scan)) cadence_->drop_seen(events, scan, everything_);
    }
    for (std::size_t scan = 0; scan < scans_.size() && !events.empty(); ++scan) {
      if (cadence_->on_target(scan)) continue;
      std::vector<DriftSignal> lines;
      lines.reserve(events.size());
      for (const DriftEvent& event : events)
        lines.push_back(cadence_->expected(event, scan).since(scans_[scan]->facts.start_seconds));
      ScanFinds finds = search.run(*scans_[scan], {.snr = std::min(second_look_snr, survey_.snr),
                                                   .near = lines,
                                                   .tick = progress_of("looking again at", scan)});
      survey_.partial = !finds.whole;
      if (survey_.partial) return;
      cadence_->drop_seen(events, scan, placed(std::move(finds.signals), scan));
    }
    std::ranges::stable_sort(events, std::greater(),
                             [](const DriftEvent& event) { return line_of(event).snr; });
    survey_.events = std::move(events);
  }

  void inject(DriftSearch& search) {
    Completeness& completeness = survey_.completeness.emplace();
    for (std::size_t scan = 0; scan < scans_.size() && !survey_.partial; ++scan) {
      const std::size_t first = request_.injections * scan / scans_.size();
      survey_.partial = !inject_tones(
          search, *scans_[scan],
          {first, request_.injections * (scan + 1) / scans_.size() - first, request_.min_drift,
           request_.scan.max_drift, survey_.snr, progress_of("planting tones in", scan)},
          completeness);
    }
  }

  /// One above the other, so all span the same frequencies.
  void frame(std::vector<TrackPicture> pictures) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const TrackPicture& picture : pictures) {
      const ScanFacts& facts = scans_[picture.line.scan]->facts;
      const double margin = 64 * std::abs(facts.step_hz()) + 6 * picture.line.width_hz;
      for (const double seconds : {facts.start_seconds, facts.start_seconds + facts.seconds}) {
        low = std::min(low, picture.line.at(seconds) - margin);
        high = std::max(high, picture.line.at(seconds) + margin);
      }
    }
    for (TrackPicture& picture : pictures) picture.low_hz = low, picture.high_hz = high;
    survey_.pictures.push_back(std::move(pictures));
  }

  void draw() {
    for (std::size_t i = 0; !cadence_ && i < std::min(survey_.signals.size(), most_pictured); ++i)
      frame({{survey_.signals[i]}});
    for (std::size_t i = 0; cadence_ && i < std::min(survey_.events->size(), most_pictured); ++i) {
      const DriftEvent& event = (*survey_.events)[i];
      std::vector<TrackPicture> pictures;
      for (std::size_t scan = 0; scan < scans_.size(); ++scan) {
        const auto seen = std::ranges::find(event, scan, &DriftSignal::scan);
        pictures.push_back(
            {seen != event.end() ? *seen : cadence_->expected(event, scan), seen != event.end()});
        pictures.back().line.width_hz = event[0].width_hz;
      }
      frame(std::move(pictures));
    }
    for (std::size_t scan = 0; scan < scans_.size(); ++scan) {
      std::vector<TrackPicture*> mine;
      for (std::vector<TrackPicture>& pictures : survey_.pictures) {
        for (TrackPicture& picture : pictures) {
          if (picture.line.scan == scan) mine.push_back(&picture);
        }
      }
      draw_tracks(*scans_[scan], mine, progress_of("drawing", scan));
    }
    if (interrupted()) survey_.pictures.clear();
  }

  /// No file appears until all of them have been written.
  void write_lists() {
    if (survey_.partial) {
      observer_.warn(
          cadence_ && !survey_.events
              ? "interrupted: the signals are those found so far, and events need every scan"
              : "interrupted: the results are partial, and hold what was finished");
      if (!survey_.events)
        std::erase_if(outputs_,
                      [&](const NamedOutput& one) { return one.name == request_.events; });
      keep_earlier_outputs(outputs_, observer_.warn);
    }
    std::deque<OutputFile> files;
    if (!request_.signals.empty())
      files.emplace_back(request_.signals)
          .write(signals_text(request_.signals, survey_.signals, survey_.scans));
    for (std::size_t i = 0; i < scans_.size() && !request_.dat.empty(); ++i) {
      files.emplace_back(name_for_scan(request_.dat, survey_.scans[i]))
          .write(dat_text(survey_.signals, i, survey_.scans[i], request_.scan.max_drift));
    }
    if (!request_.events.empty() && survey_.events) {
      std::vector<DriftSignal> lines;
      std::ranges::transform(*survey_.events, std::back_inserter(lines), line_of);
      files.emplace_back(request_.events)
          .write(signals_text(request_.events, lines, survey_.scans));
    }
    for (OutputFile& file : files) file.commit();
  }

  const SurveyRequest& request_;
  const SurveyObserver& observer_;
  Survey survey_;
  std::unique_ptr<Device> device_;
  std::vector<std::unique_ptr<Scan>> scans_;
  std::optional<Cadence> cadence_;
  std::vector<NamedOutput> outputs_;
  std::vector<DriftSignal> everything_;  // Whatever its drift.
  std::uint64_t too_fast_ = 0;
  double fastest_ = 0;
};

}  // namespace

Survey run_survey(const SurveyRequest& request, const SurveyObserver& observer) {
  const double started = seconds_now();
  Survey survey = SurveyRun(request, observer).run();
  survey.seconds = seconds_now() - started;
  return survey;
}

}  // namespace gpudyno::spectrum
