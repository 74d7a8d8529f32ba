// Takes samples in, whitens them, and lets each stage follow.
#include "gpudyno/sweep.hpp"

#include <limits>
#include <utility>

#include "core/format.hpp"
#include "spectrum/detect/cpu/whiten.hpp"
#include "spectrum/detect/local_stage.hpp"
#include "spectrum/detect/pulse_stage.hpp"
#include "spectrum/detect/spike_stage.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t whitened_bytes = 2 * sizeof(float);

SweepOptions validated(SweepOptions options) {
  require_option(!options.lanes.empty(), "a sweep needs at least one length");
  const Options& first = options.lanes.front();
  for (const Options& lane : options.lanes) {
    require_option(lane.device == first.device && lane.format == first.format &&
                       lane.swap_iq == first.swap_iq && lane.sample_rate == first.sample_rate,
                   "the lanes of a sweep must agree in device, format, swap_iq and sample_rate");
  }
  require_option(options.detector <= Detector::seti, "unknown detector");
  require_option(options.most_spikes != 0, "the most spikes in a row must be 1 or more");
  require_between("the rows in a segment", options.segment.value_or(min_segment), min_segment,
                  max_segment);
  require_option(
      options.pulse_threshold >= 1 && options.pulse_threshold <= 500,
      formatted("the pulse threshold must be from 1 to 500, not {}", options.pulse_threshold));
  return options;
}

}  // namespace

class Sweep::State {
 public:
  State(const SweepOptions& options, SweepListener listener, Stream stream)
      : context_(validated(options), std::move(listener), stream),

        layout_{options.lanes[0].format,
                options.lanes[0].swap_iq && !is_real(options.lanes[0].format)},
        most_samples_(options.most_samples.value_or(std::numeric_limits<std::uint64_t>::max())),
        samples_at_once_(std::size_t{1} << (context_.device->spec().is_cpu() ? 22 : 23)) {
    context_.tick = [this] { tick(); };
    for (std::size_t lane = 0; lane < options.lanes.size(); ++lane) {
      if (context_.local()) stages_.push_back(std::make_unique<LocalStage>(context_, lane));
      if (!context_.local() || context_.listener.rows)
        stages_.push_back(std::make_unique<SpikeStage>(context_, lane));
      if (options.pulses) stages_.push_back(std::make_unique<PulseStage>(context_, lane));
    }
    std::size_t raw_kept = 0;
    std::size_t whitened_kept = 0;
    for (const auto& stage : stages_) {
      std::size_t& kept = stage->whitened() ? whitened_kept : raw_kept;
      kept = std::max(kept, stage->kept());
    }
    if (std::ranges::any_of(stages_, &SearchStage::whitened)) {
      raw_kept = std::max(raw_kept, whitening_chunk);
      whitened_.emplace(*context_.device, *context_.queue, whitened_bytes, whitened_kept,
                        samples_at_once_, most_samples_);
    }
    raw_.emplace(*context_.device, *context_.queue, sample_bytes(layout_.format), raw_kept,
                 samples_at_once_, most_samples_);
  }

  void add(const Input& input) {
    require_option(!finished_, "the sweep has been finished");
    require_option(input.samples != nullptr || input.count == 0, "the samples' address is null");
    require_option(input.count <= most_samples_ - raw_->end(),
                   formatted("the sweep was made for at most {} samples", most_samples_));
    const std::size_t bytes = sample_bytes(layout_.format);
    for (std::size_t done = 0; done < input.count; done += samples_at_once_) {
      const std::size_t count = std::min(samples_at_once_, input.count - done);
      context_.copy(extend(*raw_, count),
                    static_cast<const std::byte*>(input.samples) + done * bytes, count * bytes);
      if (whitened_) whiten_whole_chunks();
      for (const auto& stage : stages_) stage->advance(samples_for(*stage), false);
    }
  }

  void finish() {
    require_option(!std::exchange(finished_, true), "the sweep has been finished");
    if (whitened_ && whitened_->end() < raw_->end()) whiten_tail();
    for (const auto& stage : stages_) stage->advance(samples_for(*stage), true);
  }

  [[nodiscard]] LaneStatus status(std::size_t lane) const {
    LaneStatus status;
    for (const auto& stage : stages_of(lane)) stage->describe(status);
    return status;
  }

  std::vector<float> profile(std::size_t lane, const Hit& pulse) {
    require_option(context_.options.pulses, "the sweep does not search for pulses");
    auto& stage = dynamic_cast<PulseStage&>(*stages_of(lane).back());
    return stage.profile(samples_for(stage), pulse);
  }

 private:
  [[nodiscard]] std::span<const std::unique_ptr<SearchStage>> stages_of(std::size_t lane) const {
    const std::size_t lanes = context_.options.lanes.size();
    require_between("the lane", lane, 0, lanes - 1);
    return std::span(stages_).subspan(lane * (stages_.size() / lanes), stages_.size() / lanes);
  }

  [[nodiscard]] const SlidingBuffer& samples_for(const SearchStage& stage) const {
    return stage.whitened() ? *whitened_ : *raw_;
  }

  std::byte* extend(SlidingBuffer& samples, std::size_t count) {
    std::uint64_t keep_from = samples.end();
    // The latest samples may turn out to be the tail's chunk.
    if (whitened_ && &samples == &*raw_) keep_from -= std::min(keep_from, whitening_chunk);
    for (const auto& stage : stages_) {
      if (&samples_for(*stage) == &samples) keep_from = std::min(keep_from, stage->keep_from());
    }
    return samples.extend(count, keep_from);
  }

  void whiten_whole_chunks() {
    const std::byte* first = raw_->at(whitened_->end());
    const std::size_t chunks = (raw_->end() - whitened_->end()) / whitening_chunk;
    if (chunks == 0) return;
    context_.kernels->whiten(
        layout_, first, chunks,
        reinterpret_cast<float*>(extend(*whitened_, chunks * whitening_chunk)));
  }

  void whiten_tail() {
    const std::size_t count = raw_->end() - whitened_->end();
    if (raw_->end() < whitening_chunk) {
      // One short chunk of any length is a moment's work for the host, and a GPU needs no cuFFT.
      std::vector<std::byte> raw(count * sample_bytes(layout_.format));
      context_.copy(raw.data(), raw_->at(0), raw.size());
      const std::vector<float> whitened = cpu::whiten_short(layout_, raw.data(), count);
      context_.copy(extend(*whitened_, count), whitened.data(), count * whitened_bytes);
      return;
    }
    const auto chunk = context_.powers.take<float>(2 * whitening_chunk);
    context_.kernels->whiten(layout_, raw_->at(raw_->end() - whitening_chunk), 1, chunk.data());
    context_.copy(extend(*whitened_, count), chunk.last(2 * count).data(), count * whitened_bytes);
  }

  void tick() const {
    if (!context_.listener.progress) return;
    double done = 0;
    double cost = 0;
    for (const auto& stage : stages_) {
      done += stage->cost() * stage->samples_done();
      cost += stage->cost();
    }
    context_.listener.progress(done / cost);
  }

  StageContext context_;

  SampleLayout layout_;
  std::uint64_t most_samples_;
  std::size_t samples_at_once_;
  std::vector<std::unique_ptr<SearchStage>> stages_;
  std::optional<SlidingBuffer> raw_;
  std::optional<SlidingBuffer> whitened_;
  bool finished_ = false;
};

Sweep::Sweep(const SweepOptions& options, SweepListener listener, Stream stream) {
  try {
    state_ = std::make_unique<State>(options, std::move(listener), stream);
  } catch (const std::bad_alloc&) {
    throw Error(Error::Kind::out_of_memory, "not enough host memory for this sweep");
  }
}

Sweep::Sweep(Sweep&&) noexcept = default;
Sweep& Sweep::operator=(Sweep&&) noexcept = default;
Sweep::~Sweep() = default;

void Sweep::add(const Input& input) { state_->add(input); }

void Sweep::finish() { state_->finish(); }

LaneStatus Sweep::status(std::size_t lane) const { return state_->status(lane); }

std::vector<float> Sweep::profile(std::size_t lane, const Hit& pulse) {
  return state_->profile(lane, pulse);
}

}  // namespace gpudyno::spectrum
