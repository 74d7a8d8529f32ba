#include "tune/search/surrogate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace gpudyno::tune {
namespace {

void add_multiple(std::vector<float>& to, float weight, const std::vector<float>& from) {
  const std::size_t count = to.size();
  float* const sums = to.data();
  const float* const terms = from.data();
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) sums[i] += weight * terms[i];
}

double expected_improvement(double lead, double deviation) {
  const double z = lead / deviation;
  const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return lead * std::erfc(-z / std::numbers::sqrt2) / 2 + deviation * density;
}

}  // namespace

Surrogate::Surrogate(const SearchSpace& space, std::vector<Configuration> pool)
    : pool_(std::move(pool)), variances_(pool_.size(), 1) {
  for (std::size_t parameter = 0; parameter < space.parameters().size(); ++parameter) {
    const std::vector<Datum>& values = space.parameters()[parameter].choices;
    if (values.size() == 1) continue;
    SurrogateAxis& axis = axes_.emplace_back(SurrogateAxis{places_of(values)});
    for (const Configuration one : pool_) axis.digits.push_back(space.digit(one, parameter));
  }
}

std::vector<Surrogate::Place> Surrogate::places_of(const std::vector<Datum>& values) {
  std::vector<Datum> sorted = values;
  const bool numbers = std::ranges::all_of(values, &Datum::is_number);
  if (numbers) std::ranges::sort(sorted, is_less);
  std::vector<Place> places;
  for (const Datum& value : values) {
    const auto rank = numbers ? std::ranges::lower_bound(sorted, value, is_less) - sorted.begin()
                              : std::ssize(places);
    places.push_back({static_cast<float>(rank) / static_cast<float>(values.size() - 1),
                      value.is_integer() && std::popcount<std::uint64_t>(value.integer()) <= 1});
  }
  return places;
}

/// Values differ at all, by rank, and in being a power of two, which hardware favours. The three
/// count alike, and all parameters together span the same distance however many they are.
std::vector<float> Surrogate::likeness_to(std::size_t position) const {
  std::vector<float> likeness(pool_.size(), 1);
  const float weight = 1 / static_cast<float>(axes_.size());
  for (const auto& [places, digits] : axes_) {
    const Place& own = places[digits[position]];
    std::vector<float> by_digit;
    for (const Place& other : places) {
      const float distance = (&other == &own ? 0.0F : 1.0F) + std::abs(other.rank - own.rank) +
                             (other.power_of_two == own.power_of_two ? 0.0F : 1.0F);
      by_digit.push_back(std::exp(-weight * distance));
    }
    for (std::size_t i = 0; i < pool_.size(); ++i) likeness[i] *= by_digit[digits[i]];
  }
  return likeness;
}

void Surrogate::observe(std::size_t position) {
  constexpr float noise = 1e-3;
  std::vector<float> row = likeness_to(position);
  for (const std::vector<float>& earlier : factor_) add_multiple(row, -earlier[position], earlier);
  const float pivot = std::sqrt(std::max(variances_[position], 0.0F) + noise);
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] /= pivot;
    variances_[i] -= row[i] * row[i];
  }
  factor_.push_back(std::move(row));
  pivots_.push_back(pivot);
  observed_.push_back(position);
}

std::size_t Surrogate::most_promising(std::span<const double> speeds) const {
  const auto count = static_cast<double>(speeds.size());
  const double best = std::max(std::ranges::max(speeds), 1e-30);
  const double mean = std::accumulate(speeds.begin(), speeds.end(), 0.0) / count / best;

  // Forward substitution: each observation adds what those before it did not predict.
  std::vector<float> expected(pool_.size(), static_cast<float>(mean));
  double scale = 1e-12;
  for (std::size_t i = 0; i < speeds.size(); ++i) {
    const double surprise = (speeds[i] / best - expected[observed_[i]]) / pivots_[i];
    add_multiple(expected, static_cast<float>(surprise), factor_[i]);
    scale += surprise * surprise / count;
  }

  std::vector<double> promise(pool_.size());
  for (std::size_t i = 0; i < pool_.size(); ++i) {
    promise[i] =
        expected_improvement(expected[i] - 1, std::sqrt(scale * std::max(variances_[i], 1e-9F)));
  }
  for (const std::size_t position : observed_) promise[position] = -1;
  return std::ranges::max_element(promise) - promise.begin();
}

}  // namespace gpudyno::tune
