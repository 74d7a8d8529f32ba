#include "spectrum/detect/rates.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr double most_rates = 1e9;
/// In cycles a sample squared. Chirps repeat from 2 on, so this only keeps numbers finite.
constexpr double most_turns = 1e9;
/// A tone that drifts by this many bins in a transform has lost little of its power.
constexpr double default_step_bins = 0.333;

/// exp(-i pi c t^2) turns sample n by -c n^2 / (2 rate^2).
FineTurns turns_of_chirp(double chirp, double sample_rate) {
  const long double turns = std::abs(static_cast<long double>(chirp)) / sample_rate / sample_rate;
  const auto size = static_cast<FineTurns>(std::ldexp(std::fmod(turns / 2, 1.0L), 128));
  return chirp > 0 ? -size : size;
}

double default_step(Detector detector, const Options& lane, std::size_t rows) {
  const double bin_width = lane.sample_rate / static_cast<double>(lane.length);
  const double for_one_transform = default_step_bins * std::pow(bin_width, 2);
  if (detector == Detector::seti) return for_one_transform;
  // Between two rates, a tone then strays a quarter of a bin at either end of all that is summed.
  const std::size_t samples =
      (rows * lane.integrate - 1) * (lane.length - lane.overlap) + lane.length;
  return std::min(for_one_transform, bin_width * lane.sample_rate / static_cast<double>(samples));
}

}  // namespace

ChirpRates::ChirpRates(const SweepOptions& options, const Options& lane, std::size_t rows)
    : center_(options.chirp),
      step_(options.chirp_step.value_or(default_step(options.detector, lane, rows))) {
  require_option(std::isfinite(center_), "the chirp must be a finite number");
  require_option(std::isfinite(options.chirp_range) && options.chirp_range >= 0,
                 "the chirp range must be a finite number, 0 or more");
  if (center_ == 0 && options.chirp_range == 0) return;
  require_option(std::isfinite(lane.sample_rate) && lane.sample_rate > 0,
                 "a chirp needs a sample rate above 0");
  require_option(std::isfinite(step_) && step_ > 0,
                 "the chirp step must be a finite number above 0");
  const double steepest = most_turns * lane.sample_rate * lane.sample_rate;
  require_option(std::abs(center_) + options.chirp_range <= steepest,
                 formatted("at this sample rate a chirp can be at most {:g} Hz/s", steepest));
  // A range that is typed as a multiple of the step holds that multiple, however both round.
  const double each_side = std::floor(options.chirp_range / step_ * (1 + 1e-12));
  require_option(2 * each_side < most_rates,
                 formatted("at length {}, a range of {:g} Hz/s in steps of {:.6g} is {:.3g} rates, "
                           "and the limit is {:g}",
                           lane.length, options.chirp_range, step_, 2 * each_side + 1, most_rates));
  each_side_ = static_cast<std::size_t>(each_side);
  center_turns_ = turns_of_chirp(center_, lane.sample_rate);
  step_turns_ = turns_of_chirp(step_, lane.sample_rate);
}

double ChirpRates::value(std::size_t rate) const {
  if (rate == each_side_) return center_ + 0.0;  // Never a negative zero.
  return center_ + (static_cast<double>(rate) - static_cast<double>(each_side_)) * step_;
}

std::size_t ChirpRates::number(double value) const {
  return each_side_ == 0 ? 0 : each_side_ + std::llround((value - center_) / step_);
}

Drift ChirpRates::drift(std::size_t first_rate, std::size_t rates,
                        std::int64_t first_sample) const {
  return {center_turns_ + step_turns_ * first_rate - step_turns_ * each_side_, step_turns_,
          first_sample, static_cast<unsigned>(rates)};
}

}  // namespace gpudyno::spectrum
