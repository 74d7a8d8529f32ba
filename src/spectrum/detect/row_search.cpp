#include "spectrum/detect/row_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "spectrum/detect/noise_job.hpp"

namespace gpudyno::spectrum {
namespace {

/// A section of so many bins gets a level of its own if it is clearly not the row's.
constexpr std::size_t section_bins = 64;
/// Short enough to add up in single precision.
constexpr std::size_t summed_at_once = 1024;
/// How far a stronger bin is looked for. Leakage from further away is a smooth floor.
constexpr int leakage_reach = 64;
/// De-chirping rounds each sample's phase.
constexpr float chirped_rounding_share = 1e-11F;

}  // namespace

RowSearch::RowSearch(const Setup& setup, const NoiseLaw& law)
    : setup_(&setup),
      law_(&law),
      bins_(static_cast<int>(setup.bins)),
      real_(is_real(setup.options.format)),
      shift_(cell_shift(setup.options.length)),
      lobe_(static_cast<int>(main_lobe(setup.options.window))),
      rare_(static_cast<float>(noise_level(law.terms(), 1e-3))),
      mean_under_rare_(static_cast<float>(law.mean_under(rare_))),
      mean_under_one_(static_cast<float>(law.mean_under(1))),
      uncommon_(static_cast<float>(noise_level(law.terms(), 0.007))),
      common_(static_cast<float>(noise_level(law.terms(), 0.2))),
      capped_at_common_(static_cast<float>(law.capped_mean(common_))),
      from_geometric_(static_cast<float>(std::exp(law.log_bias()))),
      median_contrast_(static_cast<float>(law.median_contrast())) {
  int bins = 16;
  for (Flank& flank : flanks_) {
    const int held = std::min(bins, (bins_ - 1) / 2 - lobe_);
    // Capping the powers costs a third of what they tell. Of four flanks the highest counts.
    const double variance = law.variance_of_mean(std::max(held, 1));
    flank = {held, static_cast<float>(noise_level(1 / (1.5 * variance), 0.002)),
             law.threshold(variance / 2)};
    bins *= 4;
  }
}

int RowSearch::beside(int bin, int offset) const { return folded_back(bin + offset, bins_, real_); }

int RowSearch::distance_to_dc(int bin) const { return real_ ? bin : std::min(bin, bins_ - bin); }

bool RowSearch::near_unsearched(int bin, int reach) const {
  reach = std::min(reach, bins_ - 1);
  for (int offset = -reach; offset <= reach; ++offset) {
    if (setup_->searched[beside(bin, offset)] == 0) return true;
  }
  return false;
}

/// The floor keeps a row without noise from having a level of 0.
void RowSearch::weigh(std::span<const float> powers) {
  powers_ = powers;
  weighted_.resize(powers.size());
  const float* from = powers.data();
  float* to = weighted_.data();
  float strongest = 0;
#pragma omp simd reduction(max : strongest)
  for (std::size_t bin = 0; bin < powers.size(); ++bin)
    strongest = from[bin] > strongest ? from[bin] : strongest;
  floor_ = strongest * (smear_ > 0 ? chirped_rounding_share : rounding_share);
  const float added = floor_ / 100;
  const float* weights = shape_.weights;
  if (shift_ == 0) {
#pragma omp simd
    for (std::size_t bin = 0; bin < powers.size(); ++bin)
      to[bin] = (from[bin] + added) * weights[bin];
    return;
  }
  for (std::size_t first = 0; first < powers.size(); first += std::size_t{1} << shift_) {
    const float weight = weights[first >> shift_];
    const std::size_t end = std::min(first + (std::size_t{1} << shift_), powers.size());
#pragma omp simd
    for (std::size_t bin = first; bin < end; ++bin) to[bin] = (from[bin] + added) * weight;
  }
}

float RowSearch::geometric_mean(std::size_t first, std::size_t end) const {
  const float* values = weighted_.data();
  const float* searched = setup_->searched.data();
  double logs = 0;
  double count = 0;
  for (; first < end; first += summed_at_once) {
    float some_logs = 0;
    float some = 0;
    const std::size_t last = std::min(first + summed_at_once, end);
#pragma omp simd reduction(+ : some_logs, some)
    for (std::size_t bin = first; bin < last; ++bin) {
      some_logs += searched[bin] * static_cast<float>(std::bit_cast<std::int32_t>(values[bin]));
      some += searched[bin];
    }
    logs += some_logs;
    count += some;
  }
  return count > 0 ? std::bit_cast<float>(static_cast<std::uint32_t>(logs / count)) : 0;
}

/// Of the searched bins under `cut`.
RowSearch::NoiseLevel RowSearch::mean_under(std::size_t first, std::size_t end, float cut) const {
  const float* values = weighted_.data();
  const float* searched = setup_->searched.data();
  double sum = 0;
  double count = 0;
  for (; first < end; first += summed_at_once) {
    float some_sum = 0;
    float some = 0;
    const std::size_t last = std::min(first + summed_at_once, end);
#pragma omp simd reduction(+ : some_sum, some)
    for (std::size_t bin = first; bin < last; ++bin) {
      const float is_searched = searched[bin];
      const float counts = values[bin] < cut ? is_searched : 0.0F;
      some_sum += counts * values[bin];
      some += counts;
    }
    sum += some_sum;
    count += some;
  }
  return {static_cast<float>(sum / std::max(count, 1.0)), static_cast<float>(count)};
}

/// The mean of the searched bins that noise of level `start` could have made.
RowSearch::NoiseLevel RowSearch::level_of(std::size_t first, std::size_t end, float start) const {
  const NoiseLevel under = mean_under(first, end, start * rare_);
  return {under.bins > 0 ? under.mean / mean_under_rare_ : start, under.bins};
}

/// The geometric mean is a few percent off. Where tones fill many of the bins it is far too high,
/// and the bins under it are then far weaker than noise of that level would leave them.
float RowSearch::first_guess(std::size_t first, std::size_t end) const {
  const float guess = 1.1F * from_geometric_ * geometric_mean(first, end);
  const float beneath = mean_under(first, end, guess).mean / mean_under_one_;
  return beneath > 0 && beneath < 0.6F * guess ? beneath : guess;
}

/// Without a window, a stopband holds mostly the passband's leakage, which rises and falls as one
/// from row to row. Where that makes up the row's level, a passband needs its own.
RowSearch::NoiseLevel RowSearch::level_in_passband(int bin, NoiseLevel row) const {
  const Window window = setup_->options.window;
  if (window != Window::none && window != Window::tukey) return row;
  const float quiet = 8 * shape_.weights[bin >> shift_];
  constexpr int probes = 16;
  int in_stopband = 0;
  for (int i = 0; i < probes; ++i)
    in_stopband +=
        shape_.weights[(2 * i + 1) * static_cast<std::size_t>(bins_) / (2 * probes) >> shift_] >
                quiet
            ? 1
            : 0;
  if (3 * in_stopband < probes) return row;

  std::vector<float> loud;
  const int reach = std::min(2 * leakage_reach, (bins_ - 1) / 2);
  for (int offset = -reach; offset <= reach; ++offset) {
    const int other = beside(bin, offset);
    if (std::abs(offset) > 1 && setup_->searched[other] != 0 &&
        shape_.weights[other >> shift_] <= quiet)
      loud.push_back(weighted_[other]);
  }
  if (loud.size() < 4) return row;
  std::ranges::sort(loud);
  const auto end = std::ranges::upper_bound(loud, 1.5F * rare_ * loud[loud.size() / 2]);
  const auto bins = static_cast<float>(end - loud.begin());
  const float mean = std::accumulate(loud.begin(), end, 0.0F) / bins;
  return mean > row.mean ? NoiseLevel{mean, 2 * bins} : row;
}

/// Most windows keep a constant within their main lobe. These two spread it over the whole band.
float RowSearch::leakage_of_dc(int bin) const {
  const Window window = setup_->options.window;
  if (window != Window::bartlett && window != Window::tukey) return 0;
  const double turn = std::numbers::pi / static_cast<double>(setup_->options.length);
  const double distance = std::sin(bin * turn) / turn;
  const double amplitude = (window == Window::bartlett ? 1 : 6) / (distance * distance);
  return powers_[0] * static_cast<float>(std::min(amplitude * amplitude, 0.1));
}

/// Whether the bin is too lopsided about DC to be its leakage.
bool RowSearch::apart_from_dc(int bin) const {
  return real_ ? lobe_ == 0 : powers_[bin] > 8 * powers_[bins_ - bin];
}

/// Red noise is as strong on both sides of DC.
bool RowSearch::on_one_side_of_dc(int bin) const {
  return !real_ && std::ranges::all_of(std::array{-1, 0, 1}, [&](int offset) {
    const int mirror = beside(bins_ - bin, offset);
    return distance_to_dc(mirror) <= lobe_ || powers_[bin] > 12 * powers_[mirror];
  });
}

/// A summit is its own signal if a valley parts it from every stronger bin nearby. Between a tone
/// and its sidelobes, or within a smeared one, half of the bins or more are nearly as strong.
bool RowSearch::is_leakage(const Summit& summit, int direction) const {
  const float own = weighted_[summit.bin];
  // What leakage would have to bring, for noise on top of it to reach the summit.
  const float lacking = std::sqrt(summit.power - 1) - std::sqrt(summit.threshold - 1);
  const float stands_out = summit.noise * 0.5F * (common_ + uncommon_);
  const float high =
      std::max(summit.noise * (1 + (lacking > 0 ? lacking * lacking / 2.25F : 0)), stands_out);
  const bool past_dc = distance_to_dc(summit.bin) <= lobe_ + 1 && apart_from_dc(summit.bin);
  int between = 0;
  int highs = 0;
  for (int step = 1; step <= std::min(leakage_reach, bins_ / 2); ++step) {
    const int bin = beside(summit.bin, direction * step);
    if (bin == summit.bin || (past_dc && distance_to_dc(bin) <= lobe_)) break;
    const float value = weighted_[bin];
    // Near a carrier the estimate is high, so what splatters from it shows in the raw powers.
    const float raw = value > stands_out ? powers_[bin] * shape_.weights[summit.bin >> shift_] : 0;
    const bool stronger = value > own || (value == own && bin < summit.bin) ||
                          (raw > own && step > std::max(lobe_, 1));
    if (stronger && (step <= std::max(lobe_, 1) || (between > 0 && 2 * highs >= between)))
      return true;
    if (step <= lobe_) continue;
    ++between;
    highs += std::max(value, raw) > high ? 1 : 0;
  }
  return false;
}

/// Whether the noise in so many bins on one side is over `level`. Other signals and their
/// skirts are left out, as are bins of a stopband, whose leakage comes and goes.
bool RowSearch::flank_exceeds(const Summit& summit, int direction, int bins, float level) const {
  level *= summit.noise;
  const float quietest = 16 * shape_.weights[summit.bin >> shift_];
  float sum = 0;
  int seen = 0;
  int counted = 0;
  for (int step = lobe_ + 1; step <= lobe_ + bins; ++step) {
    const int bin = beside(summit.bin, direction * step);
    if (setup_->searched[bin] == 0 || shape_.weights[bin >> shift_] > quietest) continue;
    ++seen;
    if (weighted_[bin] > level * uncommon_) continue;
    const float nearest = std::max(weighted_[beside(bin, -1)], weighted_[beside(bin, 1)]);
    const bool skirt = nearest > 1.5F * level * uncommon_ && distance_to_dc(summit.bin) > 2;
    ++counted;
    sum += std::min(weighted_[bin], (skirt ? summit.noise : level) * common_);
  }
  if (2 * seen < bins) return false;
  return 4 * counted < seen || sum > static_cast<float>(counted) * level * capped_at_common_;
}

/// The estimate knows neither what began after its pilot nor what is finer than its cells.
bool RowSearch::on_raised_noise(const Summit& summit, int direction) const {
  const int from_dc = distance_to_dc(summit.bin) - lobe_;
  for (const Flank& flank : flanks_) {
    if (flank.bins < 4) continue;
    float level = summit.power / flank.threshold;
    // Red noise climbs to DC too steeply for its flanks to say how high.
    if (from_dc < flanks_[0].bins && !on_one_side_of_dc(summit.bin))
      level /= from_dc <= 2 ? 1000.0F : 4.0F;
    if (flank_exceeds(summit, direction, flank.bins, std::max(level, flank.significant)))
      return true;
  }
  return false;
}

/// At a wrong rate, DC or an excluded carrier spreads out of its own bins as one plateau.
bool RowSearch::smeared_from_unsearched(const Summit& summit, int direction) const {
  if (smear_ < 0.5) return false;
  const int reach = static_cast<int>(std::min(smear_ / 2 + 1.5 + lobe_, bins_ / 2.0));
  float sum = 0;
  for (int step = 1; step <= reach; ++step) {
    const int bin = beside(summit.bin, direction * step);
    const float least = std::max(summit.power / 10, 0.5F * (common_ + uncommon_));
    sum += std::min(weighted_[bin] / summit.noise, 3 * least);
    if (setup_->searched[bin] == 0) return sum > static_cast<float>(step) * least;
    if (step >= 8 && 2 * sum < static_cast<float>(step) * least) return false;
  }
  return false;
}

/// A strong tone between two bins raises the estimate around it with its own leakage. Its power is
/// given over the noise beneath, which is no lower than that further out.
float RowSearch::power_over_floor(const Summit& summit, float row_level) const {
  const int cell_bins = 1 << shift_;
  const int far = std::min(2 * median_reach * cell_bins, bins_ / 4);
  const auto noise_at = [&](int offset) {
    return row_level / shape_.weights[beside(summit.bin, offset) >> shift_];
  };
  const float noise = summit.noise / shape_.weights[summit.bin >> shift_];
  const float close = std::sqrt(powers_[beside(summit.bin, -std::min(lobe_ + 2, far))]) *
                      std::sqrt(powers_[beside(summit.bin, std::min(lobe_ + 2, far))]);
  const float leakage =
      std::max(close - uncommon_ * noise, 0.0F) / 3 / static_cast<float>(cell_bins);
  const float beneath = std::max({noise - leakage, noise_at(-far), noise_at(far)});
  const bool narrow = summit.power > 2 * summit.threshold && 8 * close < powers_[summit.bin];
  return summit.power * (narrow ? std::clamp(noise / beneath, 1.0F, 25.0F) : 1);
}

/// A step of gain, a dropout or a burst leaves a few of a row's transforms to outweigh the rest,
/// and its noise rougher. That shows in how much neighbouring bins differ. What they vary by beyond
/// the usual is taken for one transform's share, which has the longest tail.
std::optional<RowSearch::NoiseLevel> RowSearch::level_if_uneven(std::size_t first,
                                                                std::size_t end) const {
  if (setup_->options.integrate == 1) return std::nullopt;
  const float typical = geometric_mean(first, end);
  const float* values = weighted_.data();
  const float* searched = setup_->searched.data();
  const float cut = typical * from_geometric_ * law_->threshold(0);
  const std::size_t apart = 2 * lobe_ + 1;
  int pairs = 0;
  int close = 0;
#pragma omp simd reduction(+ : pairs, close)
  for (std::size_t bin = first + apart; bin < end; ++bin) {
    const float a = values[bin];
    const float b = values[bin - apart];
    const int counts = searched[bin] * searched[bin - apart] > 0 && std::max(a, b) < cut ? 1 : 0;
    pairs += counts;
    close += std::abs(a - b) < median_contrast_ * (a + b) ? counts : 0;
  }
  // Half of them should be close.
  if (2 * close >= pairs - 3 * std::sqrt(pairs * law_->bin_correlation())) return std::nullopt;
  const float threshold = law_->uneven_threshold(static_cast<double>(close) / pairs);
  NoiseLevel level = mean_under(first, end, typical * threshold);
  level.least_threshold = threshold;
  return level;
}

/// A section has its own level only if that is clearly not the row's.
RowSearch::NoiseLevel RowSearch::level_of_section(std::size_t first, std::size_t end,
                                                  NoiseLevel row) const {
  if (end - first == weighted_.size()) return row;
  const std::optional<NoiseLevel> uneven = level_if_uneven(first, end);
  if (uneven && uneven->mean * uneven->least_threshold > row.mean * row.least_threshold) {
    return *uneven;
  }
  if (row.least_threshold > 0) return row;
  const NoiseLevel own = level_of(first, end, level_of(first, end, first_guess(first, end)).mean);
  const double apart = std::log(own.mean / row.mean);
  const bool differs = apart * apart > 20 * law_->variance_of_mean(own.bins);
  return differs && 2 * own.bins > static_cast<float>(end - first) ? own : row;
}

void RowSearch::search_section(std::size_t first, std::size_t end, NoiseLevel row,
                               std::vector<Spike>& found) {
  const float* values = weighted_.data();
  float best = 0;
  float sum = 0;
#pragma omp simd reduction(max : best) reduction(+ : sum)
  for (std::size_t bin = first; bin < end; ++bin) {
    best = values[bin] > best ? values[bin] : best;
    sum += values[bin];
  }
  const float lowest_threshold = law_->threshold(0);
  const auto bins = static_cast<float>(end - first);
  if (!(best > lowest_threshold * std::min(row.mean, (sum - best) / bins))) return;

  const NoiseLevel noise = level_of_section(first, end, row);
  for (std::size_t at = first; at < end; ++at) {
    if (!(values[at] > lowest_threshold * noise.mean)) continue;
    if (setup_->searched[at] == 0 || powers_[at] < floor_) continue;
    const auto bin = static_cast<int>(at);
    const bool on_slope = std::max(values[beside(bin, -1)], values[beside(bin, 1)]) > values[at];
    if ((on_slope && distance_to_dc(bin) > lobe_ + 1) || powers_[at] < leakage_of_dc(bin)) continue;
    const NoiseLevel near = level_in_passband(bin, noise);
    const double variance =
        1.1 * law_->variance_of_mean(near.bins) + shape_.variances[at >> shift_];
    const Summit summit{bin, near.mean, values[at] / near.mean,
                        std::max(law_->threshold(variance), noise.least_threshold)};
    if (!(summit.power > summit.threshold) || !std::isfinite(summit.power)) continue;
    const auto either = [&](auto test) {
      return (this->*test)(summit, -1) || (this->*test)(summit, 1);
    };
    if (either(&RowSearch::is_leakage) || either(&RowSearch::on_raised_noise) ||
        either(&RowSearch::smeared_from_unsearched))
      continue;
    found.push_back({static_cast<std::uint32_t>(at), power_over_floor(summit, row.mean)});
  }
}

RowSearch::NoiseLevel RowSearch::level_of_row() const {
  const std::size_t bins = weighted_.size();
  if (const auto uneven = level_if_uneven(0, bins)) return *uneven;
  float start = first_guess(0, bins);
  NoiseLevel row = level_of(0, bins, start);
  for (int round = 0; round < 8 && std::abs(row.mean / start - 1) * rare_ > 0.02F * (rare_ - 1);
       ++round) {
    start = row.mean;
    row = level_of(0, bins, start);
  }
  return row;
}

std::vector<Spike> RowSearch::spikes(std::span<const float> powers, NoiseShape shape,
                                     double smear) {
  shape_ = shape;
  smear_ = smear;
  weigh(powers);
  const std::size_t bins = powers.size();
  const NoiseLevel row = level_of_row();

  std::vector<Spike> found;
  const std::size_t sections = bins >= 4 * section_bins ? bins / section_bins : 1;
  for (std::size_t i = 0; i < sections; ++i)
    search_section(i * section_bins, i + 1 < sections ? (i + 1) * section_bins : bins, row, found);
  std::ranges::stable_sort(found, std::greater(), &Spike::power);
  return found;
}

}  // namespace gpudyno::spectrum
