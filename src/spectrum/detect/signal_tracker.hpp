// Joins hits over rows into signals. It knows no transform: time is in rows and frequency in bins.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace gpudyno::spectrum {

/// One hit, once those that it makes at other rates have been merged into it.
struct Sighting {
  double place;  ///< In bins, at the row's middle.
  double slope;  ///< Bins a row, by the rate at which it was found.
  double snr;
  std::uint32_t bin;
};

/// A straight line through a signal's sightings.
struct SignalTrack {
  std::uint64_t row;  ///< Of the first sighting.
  std::uint32_t bin;
  double place;  ///< At that row's middle.
  double slope;
  double duration;  ///< From there to the last row's middle.
  double snr;       ///< The sightings' mean.
  std::uint64_t sightings;
};

struct TrackerOptions {
  double period;     ///< Places so far apart are the same.
  double tolerance;  ///< Bins by which a steady signal's sightings scatter.
  /// Of a sighting's slope; infinite if no rates were searched.
  double slope_error;
  double row_span;  ///< The time that a row covers. Over 1 if rows overlap.
};

/// Memory does not grow: a signal is passed on once it has been gone for 256 rows, and for as long
/// as it had lasted.
class SignalTracker {
 public:
  using Receiver = std::function<void(const SignalTrack&)>;

  SignalTracker(TrackerOptions options, Receiver receiver)
      : options_(options), receiver_(std::move(receiver)) {}

  /// Rows come in order. `time` is the row's number, plus the rows that the recording has lost.
  void add_row(std::uint64_t row, double time, std::vector<Sighting> sightings);
  /// Passes on the signals that last to the end, the strongest first.
  void finish();

 private:
  /// Weighted least squares, by means and sums about them.
  struct LineFit {
    double weight = 0;
    double time = 0;
    double place = 0;
    double time_squares = 0;
    double products = 0;

    void add(double at, double seen, double kept);
    [[nodiscard]] double slope() const { return time_squares > 0 ? products / time_squares : 0; }
  };

  struct OpenTrack {
    SignalTrack track;
    double first_time;
    double last_time;
    double last_place;
    double last_slope;
    double best_snr;
    double best_slope;
    LineFit whole;
    // These forget, slowly and fast, and so follow a curve.
    LineFit recent;
    LineFit latest;
  };

  /// That a sighting may continue a track.
  struct TrackLink {
    double cost;
    std::size_t track;
    std::size_t sighting;
    double place;
  };

  void offer(std::size_t track, double time, std::span<const Sighting> sightings);
  [[nodiscard]] bool is_echo(const Sighting& sighting, double time,
                             std::span<const Sighting> sightings) const;
  static void extend(OpenTrack& open, double time, double place, const Sighting& sighting);
  void pass_on(OpenTrack& open);

  TrackerOptions options_;
  Receiver receiver_;
  std::vector<OpenTrack> open_;
  std::vector<TrackLink> links_;
};

}  // namespace gpudyno::spectrum
