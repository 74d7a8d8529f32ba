// The search for drifting signals and pulses in a stream of samples. See docs/reference/sweep.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "gpudyno/spectrum.hpp"

namespace gpudyno::spectrum {

inline constexpr std::size_t min_segment = 32;
inline constexpr std::size_t max_segment = 8192;

/// `local` holds each bin against the noise around it in frequency and time, and finds every signal
/// in a row. `seti` is SETI@home's: a row's strongest bins, over the row's mean.
enum class Detector : std::uint8_t { local, seti };

// Empty braces let callers leave a member out without a warning from -Wextra.
// NOLINTBEGIN(readability-redundant-member-init)

struct SweepOptions {
  /// One for each length. They share the samples, and so their device, format, swap_iq and
  /// sample_rate.
  std::vector<Options> lanes{};
  bool whiten = false;

  // In Hz/s. The rates are `chirp` plus each multiple of the step within ±chirp_range.
  double chirp = 0;
  double chirp_range = 0;
  /// Absent: 0.333 (sample_rate / length)^2, or under Detector::local a bin's width over the
  /// duration of a row, and for pulses of a segment, if that is less.
  std::optional<double> chirp_step{};
  bool merge = false;  ///< Of the hits that one signal makes at several rates, keep the strongest.

  bool pulses = false;
  std::optional<std::size_t> segment{};  ///< Rows folded together. Absent: as many as fit.
  double pulse_threshold = 20;  ///< One fold of noise passes with probability e^-pulse_threshold.

  /// The most samples that will be added, if known. It saves memory on short recordings.
  std::optional<std::uint64_t> most_samples{};

  Detector detector = Detector::local;
  /// Under Detector::local, the most spikes in a row at one rate. A lane's spikes_per_row limits
  /// them too, unless it is 1. Absent: all.
  std::optional<std::size_t> most_spikes{};
};

/// A spike or a pulse.
struct Hit {
  std::uint64_t row = 0;  ///< For a pulse, the first of its segment.
  /// In FFT order: the frequency at the middle of the row or segment, or under Detector::seti at
  /// the recording's first sample.
  std::uint32_t bin = 0;
  float power = 0;  ///< A spike's over the noise; a pulse's over its bin's mean, less 1.
  double chirp = 0;
  double period_rows = 0;    ///< 0 for a spike.
  float score = 0;           ///< A pulse's power over its threshold; 0 for a spike.
  std::uint32_t merged = 1;  ///< The hits that this one stands for, itself included.

  /// What hits of one kind are ranked by.
  [[nodiscard]] constexpr float strength() const { return period_rows > 0 ? score : power; }
};

/// Called from add() and finish(), on their thread; any may be empty. `lane` is a place in
/// SweepOptions::lanes. An exception passes through, and leaves the Sweep fit only for status().
struct SweepListener {
  /// A lane's come by row, then by rate, then the strongest first.
  std::function<void(std::size_t lane, std::span<const Hit>)> spikes{};
  /// A lane's come by row, then by rate, then by bin.
  std::function<void(std::size_t lane, std::span<const Hit>)> pulses{};
  /// Consecutive rows at the rate `chirp`, as a Plan writes them, in host memory.
  std::function<void(std::size_t lane, std::uint64_t first_row, const Output&)> rows{};
  /// The work done, as the number of samples that it would have searched in full.
  std::function<void(double samples)> progress{};
};

// NOLINTEND(readability-redundant-member-init)

struct LaneStatus {
  std::uint64_t rates = 1;
  double chirp_step = 0;
  double threshold = 0;  ///< Of spikes.
  /// Rows in a segment; 0 if pulses are not wanted, or the recording is known to be too short.
  std::size_t segment = 0;
  std::uint64_t rows = 0;          ///< Searched for spikes so far.
  std::uint64_t spoiled_rows = 0;  ///< See Spike::spoiled. Their segments have no pulses.
  std::uint64_t first_spoiled_row = 0;

  // These are 0 under Detector::seti, but for the first.
  std::uint64_t pulse_rates = 0;
  std::uint64_t dropped_spikes = 0;  ///< Those past SweepOptions::most_spikes.
  double false_spikes = 0;           ///< How many noise alone would have given so far.
  double dc_power = 0;               ///< Bin 0 over the noise, if that passes the threshold.
};

/// Takes a recording piece by piece, in bounded memory, and reports hits as soon as they are known.
/// They do not depend on the sizes of the pieces. Every failure throws gpudyno::Error.
class GPUDYNO_API Sweep {
 public:
  /// On a GPU it works on `stream`, and waits for it before each call returns.
  Sweep(const SweepOptions& options, SweepListener listener, Stream stream = nullptr);
  Sweep(Sweep&&) noexcept;
  Sweep& operator=(Sweep&&) noexcept;
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  ~Sweep();

  /// The next samples, any number of them.
  void add(const Input& input);
  /// Searches what had to wait for the recording's end. Nothing can be added afterwards.
  void finish();

  [[nodiscard]] LaneStatus status(std::size_t lane) const;
  /// One period of a pulse: its bin's folded power over its mean. Only from within
  /// SweepListener::pulses, for the hits of that call.
  [[nodiscard]] std::vector<float> profile(std::size_t lane, const Hit& pulse);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gpudyno::spectrum
