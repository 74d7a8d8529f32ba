// Tails come from the saddle-point approximation: a level is passed with a chance of about
// exp(-rarity) / sqrt(2 pi). Two levels of equal rarity are passed equally often to within some
// percent, also where the chance itself would underflow.
#include "spectrum/detect/noise_law.hpp"

#include <algorithm>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace gpudyno::spectrum {
namespace {

/// The table of thresholds covers variances of 2^-16 to 2^3 times that of one power.
constexpr int least_octave = -16;
constexpr int octaves = 19;
constexpr int steps_per_octave = 4;

/// The value between `low` and `high` at which `beyond` turns true.
template <typename Beyond>
double turning_point(double low, double high, const Beyond& beyond) {
  for (int i = 0; i < 40; ++i) {
    const double middle = std::sqrt(low * high);
    (beyond(middle) ? high : low) = middle;
  }
  return low;
}

/// For the mean of `terms` powers, at 1 + `excess` times the mean of `reference` others.
double rarity(double terms, double excess, double reference = 1e30) {
  const double all = terms + reference;
  return all * std::log1p(terms * excess / all) - terms * std::log1p(excess) +
         std::log(excess * std::sqrt(terms * reference * all) / (all + terms * excess));
}

/// The cumulant generating function of the mean power of `count` correlated transforms: minus the
/// logarithm of the determinant of I - s C / count, by Levinson's recursion. NaN past its pole.
double cumulants(const std::vector<double>& correlations, double count, double s) {
  const std::size_t orders = std::min<std::size_t>(std::llround(count), 256);
  const auto entry = [&](std::size_t lag) {
    return lag <= correlations.size() ? -s / count * correlations[lag - 1] : 0;
  };
  std::vector<double> predictor;
  double error = 1 - s / count;
  double total = std::log(error);
  for (std::size_t order = 1; order < orders; ++order) {
    double residue = entry(order);
    for (std::size_t i = 0; i < predictor.size(); ++i)
      residue -= predictor[i] * entry(order - 1 - i);
    const double reflection = residue / error;
    const std::vector<double> before = predictor;
    for (std::size_t i = 0; i < before.size(); ++i)
      predictor[i] -= reflection * before[before.size() - 1 - i];
    predictor.push_back(reflection);
    error *= 1 - reflection * reflection;
    total += std::log(error);
  }
  return -total - (std::round(count) - static_cast<double>(orders)) * std::log(error);
}

/// The number of independent transforms whose mean has the same tail at that rarity.
double terms_in_tail(const std::vector<double>& correlations, double count, double wanted) {
  double level = 1;
  turning_point(1e-3, count, [&](double s) {
    const double step = 1e-3 * s;
    const double below = cumulants(correlations, count, s - step);
    const double at = cumulants(correlations, count, s);
    const double above = cumulants(correlations, count, s + step);
    const double slope = (above - below) / (2 * step);
    const double spread = s * std::sqrt(std::max(above - 2 * at + below, 1e-30)) / step;
    if (!(s * slope - at + std::log(spread) < wanted)) return true;
    level = slope;
    return false;
  });
  return turning_point(1, count, [&](double terms) { return rarity(terms, level - 1) > wanted; });
}

}  // namespace

unsigned main_lobe(Window window) {
  switch (window) {
    case Window::none:
      return 0;
    case Window::blackman:
      return 2;
    case Window::blackmanharris:
    case Window::nuttall:
      return 3;
    case Window::flattop:
      return 4;
    default:
      return 1;
  }
}

NoiseLaw::NoiseLaw(const Options& options)
    : integrate_(static_cast<double>(options.integrate)),
      chance_(boost::math::gamma_q(integrate_, integrate_ * options.threshold.value_or(0))) {
  const std::vector<double> window =
      window_values(options.window, std::min<std::size_t>(options.length, 4096));
  const auto size = static_cast<double>(window.size());
  const double energy = std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
  double fourth_powers = 0;
  for (const double weight : window) fourth_powers += std::pow(weight, 4);
  bin_correlation_ = size * fourth_powers / (energy * energy);

  // Transforms that are nearly the same are taken a few at a time.
  const double hop = 1 - static_cast<double>(options.overlap) / static_cast<double>(options.length);
  lag_step_ = std::ceil(1 / (32 * hop));
  for (int lag = 1; lag * lag_step_ * hop < 1; ++lag) {
    const auto later = window.begin() + std::lround(lag * lag_step_ * hop * size);
    correlations_.push_back(std::inner_product(later, window.end(), window.begin(), 0.0) / energy);
  }
  terms_ = terms();

  const double excess = options.threshold.value_or(0) - 1;
  if (excess <= 0) {
    thresholds_ = {static_cast<float>(excess + 1)};
    return;
  }
  const double wanted = rarity(integrate_, excess);
  const double count = std::max(std::round(integrate_ / lag_step_), 1.0);
  const double tail = correlations_.empty() || count == 1
                          ? count
                          : terms_in_tail(correlations_, count, std::clamp(wanted, 2.0, 60.0));
  for (int step = 0; step <= octaves * steps_per_octave; ++step) {
    const double reference = terms_ / std::exp2(least_octave + 1.0 * step / steps_per_octave);
    const double raised = turning_point(
        excess, 1e30, [&](double tried) { return rarity(tail, tried, reference) > wanted; });
    thresholds_.push_back(static_cast<float>(1 + raised));
  }
}

double NoiseLaw::terms(std::size_t rows) const {
  const double count = std::max(integrate_ * static_cast<double>(rows) / lag_step_, 1.0);
  double alike = 1;
  double lag = 0;
  for (const double correlation : correlations_)
    alike += 2 * std::max(1 - ++lag / count, 0.0) * correlation * correlation;
  return count / alike;
}

double NoiseLaw::variance_of_mean(double bins) const {
  return std::min(bin_correlation_ / bins, 1.0) / terms_;
}

double NoiseLaw::log_bias() const { return std::log(terms_) - boost::math::digamma(terms_); }

double NoiseLaw::log_variance() const { return boost::math::trigamma(terms_); }

double NoiseLaw::capped_mean(double cap) const {
  return boost::math::gamma_p(terms_ + 1, terms_ * cap) +
         cap * boost::math::gamma_q(terms_, terms_ * cap);
}

double NoiseLaw::mean_under(double cap) const {
  return boost::math::gamma_p(terms_ + 1, terms_ * cap) /
         boost::math::gamma_p(terms_, terms_ * cap);
}

float NoiseLaw::threshold(double variance) const {
  const double place = (std::log2(variance * terms_) - least_octave) * steps_per_octave;
  if (!(place > 0)) return thresholds_.front();
  if (place >= static_cast<double>(thresholds_.size() - 1)) return thresholds_.back();
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(thresholds_[below], thresholds_[below + 1],
                   static_cast<float>(place - std::floor(place)));
}

double NoiseLaw::median_contrast() const {
  // Right to 1% from two terms on.
  return std::numbers::sqrt2 * boost::math::erf_inv(0.5) / std::sqrt(2 * terms_ - 0.2);
}

float NoiseLaw::uneven_threshold(double share) const {
  const double rougher = boost::math::erf_inv(0.5) / boost::math::erf_inv(std::max(share, 1e-6));
  const double largest = std::sqrt(std::min((rougher * rougher - 1) / terms_, 1.0));
  const double usual = threshold(0) - 1;
  const double tail = -std::log(std::max(chance_, 1e-300)) * largest;
  return static_cast<float>(1 + std::max(usual * rougher, tail + usual / 8));
}

}  // namespace gpudyno::spectrum
