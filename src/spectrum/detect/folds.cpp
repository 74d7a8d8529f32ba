#include "spectrum/detect/folds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {
namespace {

static_assert(std::bit_width(max_segment) - 5 == max_halvings && max_halvings < folds_per_period);

double rows_of_period(const Period& period, unsigned halvings) {
  return period.starts[period.terms - 2] / static_cast<double>((period.terms - 1) << halvings);
}

std::vector<float> fold_once(std::span<const float> powers, const Period& period,
                             unsigned halvings) {
  std::vector<double> sums(powers.begin(), powers.begin() + period.width);
  for (const std::size_t start : std::span(period.starts).first(period.terms - 1)) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += powers[start + i];
  }
  for (unsigned done = 0; done < halvings; ++done) {
    const std::size_t half = sums.size() / 2;
    for (std::size_t i = 0; i < half; ++i) sums[i] += sums[i + sums.size() - half];
    sums.resize(half);
  }
  const double mean =
      std::accumulate(powers.begin(), powers.end(), 0.0) / static_cast<double>(powers.size());
  for (double& sum : sums) sum /= mean * (period.terms << halvings);
  return {sums.begin(), sums.end()};
}

}  // namespace

Folds::Folds(std::size_t segment, std::size_t integrate, double threshold)
    : segment_(static_cast<unsigned>(segment)), halvings_(std::bit_width(segment_) - 5) {
  std::map<std::pair<unsigned, unsigned>, float> known;
  const auto weight = [&](unsigned terms, unsigned width) {
    const auto [entry, fresh] = known.try_emplace({terms, width});
    if (fresh) {
      const double level =
          noise_level(static_cast<double>(terms * integrate), std::exp(-threshold) / width);
      entry->second = static_cast<float>(1 / (terms * (level - 1)));
    }
    return entry->second;
  };
  for (unsigned terms = 3; terms <= 5; ++terms) {
    const unsigned gaps = terms - 1;
    for (unsigned last = segment_ * gaps / (terms + 1) + 1; last <= segment_ * gaps / terms;
         ++last) {
      Period period{static_cast<std::uint16_t>(terms), static_cast<std::uint16_t>(last / gaps)};
      for (unsigned j = 1; j < terms; ++j) {
        period.starts[j - 1] = static_cast<std::uint16_t>((2 * j * last + gaps) / (2 * gaps));
      }
      for (unsigned k = 0; k <= halvings_; ++k)
        period.weights[k] = weight(terms << k, period.width >> k);
      periods_.push_back(period);
    }
  }
}

FoldJob Folds::job() const {
  return {.rows = segment_,
          .stride = segment_ / 2,
          .period_count = static_cast<unsigned>(periods_.size()),
          .halvings = halvings_};
}

Hit Folds::pulse(FoldKey key) const {
  const auto number = static_cast<std::uint32_t>(~key);
  const Period& period = periods_.at(number / folds_per_period);
  const unsigned halvings = number % folds_per_period;
  const auto score = std::bit_cast<float>(static_cast<std::uint32_t>(key >> 32));
  return {.power = score / period.weights[halvings] / static_cast<float>(period.terms << halvings),
          .period_rows = rows_of_period(period, halvings),
          .score = score};
}

FoldKey Folds::best_near(std::span<const float> powers, double period_rows) const {
  FoldKey best = 0;
  for (unsigned index = 0; index < periods_.size(); ++index) {
    const Period& period = periods_[index];
    for (unsigned halvings = 0; halvings <= halvings_; ++halvings) {
      if (std::abs(rows_of_period(period, halvings) - period_rows) * segment_ > 2 * period_rows)
        continue;
      const float score = (std::ranges::max(fold_once(powers, period, halvings)) - 1) *
                          period.weights[halvings] * static_cast<float>(period.terms << halvings);
      const FoldKey key = FoldKey{std::bit_cast<std::uint32_t>(score)} << 32 |
                          ~(index * folds_per_period + halvings);
      if (score > 1) best = std::max(best, key);
    }
  }
  return best;
}

std::vector<std::size_t> Folds::rows_of_peak(std::span<const float> powers, FoldKey key) const {
  const auto number = static_cast<std::uint32_t>(~key);
  const Period& period = periods_.at(number / folds_per_period);
  const unsigned halvings = number % folds_per_period;
  const std::vector<float> folded = fold_once(powers, period, halvings);
  std::vector<std::size_t> rows{
      static_cast<std::size_t>(std::ranges::max_element(folded) - folded.begin())};
  const auto repeat = [&](std::size_t count, std::size_t later) {
    for (std::size_t i = 0; i < count; ++i) rows.push_back(rows[i] + later);
  };
  for (unsigned level = halvings; level-- > 0;)
    repeat(rows.size(), ((period.width >> level) + 1) / 2);
  for (const std::size_t start : std::span(period.starts).first(period.terms - 1))
    repeat(std::size_t{1} << halvings, start);
  return rows;
}

std::vector<float> Folds::profile(std::span<const float> powers, double period_rows) const {
  for (const Period& period : periods_) {
    for (unsigned halvings = 0; halvings <= halvings_; ++halvings) {
      if (rows_of_period(period, halvings) == period_rows)
        return fold_once(powers, period, halvings);
    }
  }
  throw Error(Error::Kind::input, "the pulse's period is not one of those that were tried");
}

}  // namespace gpudyno::spectrum
