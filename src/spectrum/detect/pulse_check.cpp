#include "spectrum/detect/pulse_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "spectrum/detect/cpu/fold.hpp"
#include "spectrum/detect/noise_job.hpp"
#include "spectrum/detect/noise_law.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t series_floats_at_once = std::size_t{1} << 21;
constexpr std::size_t most_leakers = 4;
/// A segment and a fold's terms are each judged in so many parts.
constexpr std::size_t judged_parts = 8;

float median_of(std::vector<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The means of a series on either side of each row.
class SideMeans {
 public:
  explicit SideMeans(std::span<const float> series) : sums_(series.size() + 1) {
    for (std::size_t i = 0; i < series.size(); ++i) sums_[i + 1] = sums_[i] + series[i];
  }

  [[nodiscard]] double overall() const {
    return sums_.back() / static_cast<double>(sums_.size() - 1);
  }
  /// The greater one. `width` is at most half of the series; at its ends the sides move inwards.
  [[nodiscard]] double around(std::size_t row, std::size_t width) const {
    const std::size_t before = row - std::min(row, width);
    const std::size_t after = std::min(row + 1, sums_.size() - 1 - width);
    return std::max(sums_[before + width] - sums_[before], sums_[after + width] - sums_[after]) /
           static_cast<double>(width);
  }

 private:
  std::vector<double> sums_;
};

/// Whether the terms, each over its noise, carry their excess in most parts of the segment.
bool spread_out(std::span<const double> terms, double excess) {
  const std::size_t parts = std::min(terms.size(), judged_parts);
  std::size_t carrying = 0;
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = terms.size() * part / parts;
    const auto some = terms.subspan(first, terms.size() * (part + 1) / parts - first);
    const double mean = std::reduce(some.begin(), some.end()) / static_cast<double>(some.size());
    carrying += mean - 1 > excess / 4 ? 1 : 0;
  }
  return 5 * carrying > 3 * parts;
}

/// Whether these rows stand out of the series even without its bursts, the powers over `cut`.
bool stand_out_without_bursts(std::span<const float> series, std::span<const std::size_t> rows,
                              double cut) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const double power : series) {
    if (power > cut) continue;
    ++count;
    sum += power;
    squares += power * power;
  }
  const double mean = sum / count;
  double terms = 0;
  double excess = 0;
  for (const std::size_t row : rows) {
    if (series[row] > cut) continue;
    ++terms;
    excess += series[row] - mean;
  }
  return excess > 3.5 * std::sqrt(terms * (squares / count - mean * mean));
}

/// Whether the series has so many bursts over `cut` that some fold would line these up by chance.
bool lined_up_by_chance(std::span<const float> series, std::vector<std::size_t> rows, double period,
                        double cut) {
  // A fold of few terms leaves out the train's last pulse.
  const auto next =
      static_cast<std::size_t>(std::lround(static_cast<double>(rows.back()) + period));
  if (next + 1 < series.size())
    rows.push_back(std::max_element(&series[next - 1], &series[next + 1] + 1) - series.data());

  double bursts = 0;
  double over = 0;
  for (std::size_t i = 0; i < series.size(); ++i) {
    over += series[i] > cut ? 1 : 0;
    bursts += series[i] > cut && (i == 0 || series[i - 1] <= cut) ? 1 : 0;
  }
  const auto met = static_cast<double>(
      std::ranges::count_if(rows, [&](std::size_t row) { return series[row] > cut; }));
  const auto terms = static_cast<double>(rows.size());
  if (bursts <= met + 1) return false;
  if (2 * met <= terms && (met < 2 || terms > judged_parts))
    return met > 0 && !stand_out_without_bursts(series, rows, cut);
  // Some L^2 / 16 folds, each with terms-choose-met ways to meet bursts that lie elsewhere.
  const auto length = static_cast<double>(series.size());
  double chance = length * length / 16;
  for (int i = 0; i < met; ++i) chance *= (terms - i) / (met - i) * (over - met) * 1.5 / length;
  return chance > 1e-3;
}

}  // namespace

PulseCheck::PulseCheck(const Setup& setup, const Folds& folds, const float* powers,
                       std::size_t pitch)
    : setup_(&setup),
      folds_(&folds),
      powers_(powers),
      pitch_(pitch),
      rows_(folds.job().rows),
      lobe_(static_cast<int>(main_lobe(setup.options.window))),
      terms_(static_cast<double>(setup.options.integrate)),
      rare_(noise_level(terms_, 1e-3)),
      leakers_(rows_) {}

double PulseCheck::mean_of(std::uint32_t bin) const {
  double sum = 0;
  for (std::size_t row = 0; row < rows_; ++row) sum += powers_[row * pitch_ + bin];
  return sum / static_cast<double>(rows_);
}

/// A train has pulses in three or more parts of the segment, and one burst lies in two at most.
std::vector<float> PulseCheck::without_bursts(std::uint32_t bin, double leeway) const {
  std::vector<float> series(rows_);
  std::array<float, judged_parts> peaks{};
  for (std::size_t row = 0; row < rows_; ++row) {
    series[row] = powers_[row * pitch_ + bin];
    float& peak = peaks[row * judged_parts / rows_];
    peak = std::max(peak, series[row]);
  }
  std::ranges::sort(peaks, std::greater());
  const auto most = static_cast<float>(peaks[2] * (1 + leeway / std::sqrt(terms_)));
  std::ranges::replace_if(series, [&](float power) { return power > most; }, peaks[2]);
  return series;
}

const std::vector<PulseCheck::Leaker>& PulseCheck::leakers_in(std::size_t row) {
  if (leakers_[row]) return *leakers_[row];
  const float* powers = powers_ + row * pitch_;
  const auto bins = static_cast<int>(setup_->bins);
  const int probe = std::min(lobe_ + 2, bins - 1);
  const float least = 12 * median_of({powers, powers + bins});
  std::vector<Leaker> found;
  for (int bin = 0; bin < bins; ++bin) {
    const auto at = [&](int offset) {
      return powers[folded_back(bin + offset, bins, is_real(setup_->options.format))];
    };
    const bool peak = at(0) > least && at(0) >= at(-1) && at(0) > at(1);
    if (!peak) continue;
    const float skirt = 1.2F * std::sqrt(std::min(at(-probe), at(probe)));
    found.push_back({bin, at(-1) + at(0) + at(1), skirt * (static_cast<float>(probe) + 0.5F)});
  }
  std::ranges::stable_sort(found, std::greater(), &Leaker::power);
  found.resize(std::min(found.size(), most_leakers));
  return leakers_[row].emplace(std::move(found));
}

float PulseCheck::usual_leaker_power() {
  if (usual_leaker_power_) return *usual_leaker_power_;
  std::vector<float> strongest;
  for (std::size_t i = 0; i < 31; ++i) {
    const std::vector<Leaker>& leakers = leakers_in(i * (rows_ - 1) / 30);
    strongest.push_back(leakers.empty() ? 0 : leakers.front().power);
  }
  return usual_leaker_power_.emplace(median_of(strongest));
}

/// A carrier's leakage swells and fades as it moves across bins. The splatter of one that is keyed
/// off is another matter: that is its beat, and stays.
float PulseCheck::less_leakage(std::size_t row, std::uint32_t bin, float power) {
  const float usual = usual_leaker_power();
  for (std::size_t near = row - std::min<std::size_t>(row, 1); near < std::min(row + 2, rows_);
       ++near) {
    if (usual > 0 && (leakers_in(near).empty() || leakers_in(near).front().power < 0.7F * usual))
      return power;
  }
  const std::vector<Leaker>& leakers = leakers_in(row);
  if (leakers.empty()) return power;
  const float* powers = powers_ + row * pitch_;
  const auto length = static_cast<double>(setup_->options.length);
  double amplitude = std::sqrt(power);
  // The last digits of a strong bin's transform repeat with its phase.
  if (power < 1000 * rounding_share * leakers.front().power) return 0;
  for (const Leaker& leaker : leakers) {
    if (powers[leaker.bin] <= powers[bin]) continue;
    const double apart = std::abs(std::remainder(leaker.bin - static_cast<double>(bin), length));
    if (apart <= lobe_ + 1) {
      amplitude -= std::min(std::sqrt(powers[leaker.bin]), 4 * leaker.skirt);
    } else {
      const double turn = std::numbers::pi / length;
      amplitude -= leaker.skirt * turn / std::sin((apart - 0.5) * turn);
    }
  }
  return amplitude > 0 ? static_cast<float>(amplitude * amplitude) : 0;
}

bool PulseCheck::repeats(std::uint32_t bin, std::span<const float> series, FoldKey key) {
  const Hit fold = folds_->pulse(key);
  const std::vector<std::size_t> rows = folds_->rows_of_peak(series, key);
  const SideMeans means(series);
  // Whole periods, so that each side holds the train's usual share.
  const auto width = std::min(
      static_cast<std::size_t>(std::ceil(32 / fold.period_rows) * fold.period_rows), rows_ / 2);
  const double alike = 1 + 2 / std::sqrt(terms_ * static_cast<double>(width));

  std::vector<double> terms;
  for (const std::size_t row : rows) {
    double noise = means.around(row, width);
    if (noise < 1e-6 * means.overall()) continue;  // A dropout.
    if (noise < alike * means.overall() && alike * noise > means.overall()) noise = means.overall();
    terms.push_back(less_leakage(row, bin, series[row]) / noise);
  }
  if (terms.size() < 3) return false;
  const auto count = static_cast<double>(terms.size());
  const double excess = std::reduce(terms.begin(), terms.end()) / count - 1;
  const double needed =
      0.97 * fold.power / fold.score * std::sqrt(static_cast<double>(rows.size()) / count);
  if (!(excess > needed) || !spread_out(terms, excess)) return false;
  const double median = median_of({series.begin(), series.end()});
  const double cut =
      std::max(rare_ * median / (1 - 0.3 / terms_), means.overall() * (1 + excess / 4));
  return !lined_up_by_chance(series, rows, fold.period_rows, cut);
}

/// A fraction of a train's period can score best, by taking in one more pulse than the whole does.
FoldKey PulseCheck::repeating_fold(std::uint32_t bin, std::span<const float> series, FoldKey key) {
  const double period = folds_->pulse(key).period_rows;
  for (int multiple = 1; multiple <= 5; ++multiple) {
    if (multiple > 1) key = folds_->best_near(series, multiple * period);
    if (key != 0 && repeats(bin, series, key)) return key;
  }
  return 0;
}

std::vector<std::uint32_t> PulseCheck::fold_again(std::span<const std::uint32_t> bins,
                                                  double leeway, int threads,
                                                  std::vector<Hit>& found) {
  std::vector<std::uint32_t> refused;
  while (!bins.empty()) {
    const std::size_t count = std::min(bins.size(), series_floats_at_once / rows_);
    std::vector<std::vector<float>> series;
    std::vector<float> matrix(rows_ * count);
    for (std::size_t i = 0; i < count; ++i) {
      series.push_back(without_bursts(bins[i], leeway));
      for (std::size_t row = 0; row < rows_; ++row) matrix[row * count + i] = series[i][row];
    }

    std::vector<FoldKey> keys(count);
    FoldJob job = folds_->job();
    job.power = matrix.data();
    job.pitch = job.columns = static_cast<unsigned>(count);
    job.segments = 1;
    job.periods = folds_->periods().data();
    job.keys = keys.data();
    cpu::fold(job, threads);
    for (std::size_t i = 0; i < count; ++i) {
      if (keys[i] == 0) continue;
      keys[i] = repeating_fold(bins[i], series[i], keys[i]);
      if (keys[i] == 0) {
        refused.push_back(bins[i]);
        continue;
      }
      found.push_back(folds_->pulse(keys[i]));
      found.back().bin = bins[i];
    }
    bins = bins.subspan(count);
  }
  return refused;
}

/// A burst may have outscored a train in its bin. The first try spares a train's own uneven pulses.
std::vector<Hit> PulseCheck::pulses(std::span<const std::uint32_t> bins, int threads) {
  std::vector<Hit> found;
  fold_again(fold_again(bins, 1.5, threads, found), 0, threads, found);
  std::ranges::sort(found, {}, &Hit::bin);
  return found;
}

}  // namespace gpudyno::spectrum
