// Recordings of samples as scans. No transforms are summed, so a row is too short to smear a
// signal. One that would still cross over a column in a row is found in a sheet that was de-chirped
// for it.
#include <algorithm>
#include <bit>
#include <mutex>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "spectrum/detect/rates.hpp"
#include "spectrum/drift/scan.hpp"
#include "spectrum/stream/axes.hpp"
#include "spectrum/stream/pipeline.hpp"

namespace gpudyno::spectrum {
namespace {

/// Five minutes of a Green Bank channel, and room for the search within 4 GiB.
constexpr std::uint64_t largest_sheet_bytes = 3380 * MiB;
constexpr std::size_t least_searched_length = 32;

/// Bins of about 3 Hz, as is the custom, if that leaves 16 rows.
std::size_t usual_length(double rate, std::uint64_t samples) {
  std::size_t length = std::size_t{1} << std::lround(std::clamp(std::log2(rate / 3), 8.0, 20.0));
  while (length > 64 && samples / length < 16) length /= 2;
  return length;
}

class SampleScan final : public Scan {
 public:
  SampleScan(const ScanOptions& options, const Warn& warn) : recording_(options.source, warn) {
    const RecordingInfo& info = recording_.info();
    const std::string& name = options.source.name;
    const auto require = [&](bool holds, const std::string& predicate) {
      if (!holds) throw Error(Error::Kind::input, formatted("'{}' {}", name, predicate));
    };
    require(recording_.seekable(), "is a pipe, and the search reads its input more than once");
    require(info.rate.has_value(), "does not state its sample rate; give --rate");
    require(!options.swap_iq || info.encoding.complex, "is real, so --swap-iq does not apply");
    lane_ = {.format = recording_.format(),
             .swap_iq = options.swap_iq,
             .length = options.length.value_or(usual_length(*info.rate, *info.samples)),
             .sample_rate = *info.rate,
             .shift = true};
    require_option(lane_.length >= least_searched_length && lane_.length <= max_length,
                   formatted("--length must be from {} to {}", least_searched_length, max_length));
    const Axes axes(info, lane_, 0, info.coarse.has_value());
    facts = {.name = name,
             .kind = info.kind,
             .header = axes.header(info.observation),
             .rows = *info.samples / lane_.length,
             .length = lane_.length,
             .files = info.files,
             .bytes = info.stored_bytes(*info.samples),
             .seconds = axes.time(*info.samples / lane_.length)};
    columns_ = static_cast<int>(axes.bins / info.channels_read());
    steepest_ = std::min(
        {options.max_drift / std::abs(facts.unit_drift()), columns_ / 2.0, 1.0 * max_slope});
    cut(largest_sheet_bytes);
    require(!sheets.empty(),
            formatted("is too short for two rows of length {}; lower --length", lane_.length));
  }

  void prepare(Device& device, std::size_t threads) override {
    device_ = &device;
    threads_ = threads;
    lane_.device = device.spec().id;
    // The rest is for the transforms, and for the threads that search.
    const std::uint64_t affordable = device.free_bytes() / 8 * 5;
    if (affordable < largest_sheet_bytes) cut(affordable);
  }

  bool load(const Sheet& sheet, const std::function<void(double)>& tick) override {
    if (!pipeline_) start();
    const std::size_t rows = sheet.shape.rows;
    plane_ = {memory_.span().pointer<float>(), static_cast<std::size_t>(columns_), sheet.shape.rows,
              columns_};
    // A lower sideband's columns fall in frequency, but they rise in that of its samples.
    const double chirp = sheet.chirp * std::abs(facts.unit_drift());
    Stretch stretch{.first_sample = sheet.first,
                    .samples = rows * lane_.length,
                    .first_channel = sheet.channel,
                    .resident = {plane_.values, rows * columns_},
                    .drift = ChirpRates({.chirp = chirp}, lane_)
                                 .drift(0, 1, -static_cast<std::int64_t>(lane_.length / 2))};
    stretch.drift.restarts = true;
    const auto report = [&](std::uint64_t done) {
      tick(static_cast<double>(done) / static_cast<double>(stretch.samples));
    };
    return pipeline_->run({.tick = report}, stretch) == stretch.samples;
  }

  void unload() override {
    pipeline_.reset();
    memory_ = {};
  }

  [[nodiscard]] Plane resident() const override { return plane_; }

  void read(int first_row, int first_column, const Plane& into) override {
    const std::lock_guard lock(mutex_);
    kernels_->copy(into,
                   {plane_.row(first_row) + first_column, plane_.pitch, into.rows, into.columns});
  }

  void overwrite(int row, int first_column, std::vector<float> values) override {
    const auto count = static_cast<int>(values.size());
    kernels_->copy({plane_.row(row) + first_column, plane_.pitch, 1, count},
                   {values.data(), values.size(), 1, count});
  }

  [[nodiscard]] double cost() const override {
    return static_cast<double>(sheets.size() * lane_.length * (recording_.info().inputs() + 3)) *
           sheets[0].shape.rows;
  }

 private:
  /// No sheet spans lost samples or a change of frequency.
  void cut(std::uint64_t bytes) {
    const RecordingInfo& info = recording_.info();
    std::vector<std::uint64_t> breaks{0, *info.samples};
    for (const SampleGap& gap : info.gaps) breaks.push_back(std::min(gap.sample, *info.samples));
    for (std::size_t i = 1; i < info.tunings.size(); ++i) {
      if (info.tunings[i].hz != info.tunings[i - 1].hz)
        breaks.push_back(std::min(info.tunings[i].sample, *info.samples));
    }
    std::ranges::sort(breaks);
    const std::uint64_t most = std::clamp<std::uint64_t>(bytes / sizeof(float) / columns_, 4,
                                                         most_sheet_rows(steepest_, columns_));
    sheets.clear();
    for (std::size_t part = 1; part < breaks.size(); ++part) {
      const std::uint64_t rows = (breaks[part] - breaks[part - 1]) / lane_.length;
      const std::uint64_t count = rows < 2 ? 0 : ceil_div(rows, most);
      for (std::uint64_t i = 0; i < count; ++i) {
        add_sheets(breaks[part - 1] + rows * i / count * lane_.length,
                   static_cast<int>(rows * (i + 1) / count - rows * i / count));
      }
    }
  }

  /// A signal that is left to cross one column in a row keeps 95% of its power.
  void add_sheets(std::uint64_t first_sample, int rows) {
    const RecordingInfo& info = recording_.info();
    const Axes axes(info, lane_, first_sample, info.coarse.has_value());
    const double first_hz = 1e6 * axes.header({}).first_mhz;
    const int furthest = 2 * static_cast<int>(std::ceil((steepest_ - 1) / 2));
    for (std::size_t channel = 0; channel < info.channels_read(); ++channel) {
      for (int chirp = -furthest; chirp <= furthest; chirp += 2) {
        sheets.push_back(
            {.shape = {.rows = rows,
                       .least_slope = std::max(chirp - 1.0, -steepest_),
                       .most_slope = std::min(chirp + 1.0, steepest_),
                       .log2_cell = log2_cell_for(8, columns_),
                       .terms = static_cast<double>(info.inputs())},
             .columns = columns_,
             .first = first_sample,
             .channel = channel,
             .chirp = chirp,
             .first_hz = first_hz + static_cast<double>(channel) * columns_ * facts.step_hz(),
             .dc = is_real(lane_.format) ? 0 : columns_ / 2,
             .start_seconds = axes.time(0)});
      }
    }
  }

  void start() {
    const std::size_t rows = std::ranges::max(sheets, {}, [](const Sheet& sheet) {
                               return sheet.shape.rows;
                             }).shape.rows;
    memory_ = device_->allocate(rows * columns_ * sizeof(float));
    queue_ = device_->make_queue();
    kernels_ = make_drift_kernels(*device_, *queue_);
    const bool tight = device_->spec().is_cpu() && memory_.bytes() > 2 * GiB;
    pipeline_.emplace(recording_, *device_,
                      StreamJob{.lanes = {lane_},
                                .most_samples = rows * lane_.length,
                                .threads = threads_,
                                .with_spikes = false,
                                .memory = tight ? 320 * MiB : GiB});
  }

  Recording recording_;
  Options lane_;
  int columns_ = 0;
  double steepest_ = 0;
  Device* device_ = nullptr;
  std::size_t threads_ = 1;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<DriftKernels> kernels_;
  std::mutex mutex_;
  Buffer memory_;
  Plane plane_{};
  std::optional<BlockPipeline> pipeline_;
};

}  // namespace

std::unique_ptr<Scan> open_sample_scan(const ScanOptions& options, const Warn& warn) {
  return std::make_unique<SampleScan>(options, warn);
}

}  // namespace gpudyno::spectrum
