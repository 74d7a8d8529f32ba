#include "spectrum/drift/stack.hpp"

#include <numeric>
#include <optional>

namespace gpudyno::spectrum {
namespace {

/// Beyond its smear, an emission so many columns wide counts as noise.
constexpr double widest_signal = 40;
constexpr int most_sampled_rows = 64;

/// Without other signals among them. Nothing if there are too few. Sorts them.
std::optional<std::pair<double, double>> mean_and_deviation(std::vector<float>& values) {
  std::erase_if(values, [](float value) { return std::isnan(value); });
  if (values.size() < 6) return std::nullopt;
  std::ranges::sort(values);
  const float upper = values[values.size() * 2 / 3];
  const float most = upper + 6 * (upper - values[0]);
  if (upper > values[0]) std::erase_if(values, [&](float value) { return value > most; });
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const float value : values) squares += (value - mean) * (value - mean);
  return std::pair(mean, std::sqrt(squares / count));
}

}  // namespace

float median_of_known(std::vector<float> values, std::size_t least) {
  std::erase_if(values, [](float value) { return std::isnan(value); });
  if (values.size() < least) return NAN;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

int stack_reach(double width) { return static_cast<int>(std::max(128.0, 8 * width)); }

Stack::Stack(const WeighJob& job, const TreeShape& shape, std::vector<double> middles, double width)
    : job_(job),
      terms_(shape.terms),
      middles_(std::move(middles)),
      width_(width),
      half_(static_cast<int>(std::ceil(width / 2 - 0.5))),
      reach_(stack_reach(width)),
      end_row_(job.powers.rows) {
  for (int row = 0; row < end_row_; ++row) {
    noise_.push_back(job.powers.holds(nearest(row)) ? noise_at(job, row, nearest(row))
                                                    : CellNoise{});
  }
  mend_noise_at_edge();
  int live = 0;
  double means = 0;
  for (const CellNoise& one : noise_) {
    means += one.level * one.scale;
    live += one.scale > 0 ? 1 : 0;
  }
  profile_ = profile_of(0, end_row_);
  if (live == 0) return;
  if (!shape.offset) mean_ = means / live + std::fmax(median_between(-half_ - 24, half_ + 25), 0);
  // At an edge the rows are already weighed, and the stop band would lower the estimate.
  deviation_ = std::max(measure_deviation(), at_edge_ ? 1.0 : 0.0);
  const double rough = roughness(deviation_ / std::sqrt(live));
  find_level(rough * deviation_ / std::sqrt(live));
  deviation_ *= rough;
  add_up_rows();
  find_rows();
}

/// A cell that lies mostly in a filter's stop band has that band's noise, which may be far lower
/// and change from row to row. Each row is then weighed by what lies right beside the track.
void Stack::mend_noise_at_edge() {
  constexpr int flank = 32;
  constexpr float clearly_noisier = 3;
  std::vector<CellNoise> beside = noise_;
  int noisier = 0;
  for (int row = 0; row < end_row_; ++row) {
    float most = 0;
    for (const int direction : {-1, 1}) {
      std::vector<float> values;
      for (int offset = half_ + 2; offset < half_ + 2 + flank; ++offset)
        values.push_back(value(row, nearest(row) + direction * offset));
      const auto found = mean_and_deviation(values);
      if (!found || found->second <= most) continue;
      most = static_cast<float>(found->second);
      beside[row].level = noise_[row].level + static_cast<float>(found->first) / noise_[row].scale;
      beside[row].scale = noise_[row].scale / most;
    }
    noisier += most > clearly_noisier ? 1 : 0;
  }
  at_edge_ = 8 * noisier > end_row_;
  if (at_edge_) noise_ = std::move(beside);
}

float Stack::value(int row, int column) const {
  if (!job_.powers.holds(column) || noise_[row].scale == 0) return NAN;
  const float one = (job_.powers.row(row)[column] - noise_[row].level) * noise_[row].scale;
  return std::abs(one) <= 1e30F ? one : NAN;
}

std::vector<float> Stack::profile_of(int first, int end) const {
  std::vector<float> sums(2 * reach_ + 1);
  std::vector<float> counts(sums.size());
  for (int row = first; row < end; ++row) {
    const int left = nearest(row) - reach_;
    for (int i = 0; i <= 2 * reach_; ++i) {
      const float one = value(row, left + i);
      sums[i] += std::isnan(one) ? 0 : one;
      counts[i] += std::isnan(one) ? 0.0F : 1.0F;
    }
  }
  // A mean of far fewer rows than the others would be noisier than it is taken for.
  const float least = std::max(std::ranges::max(counts) / 2, 1.0F);
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] = counts[i] >= least ? sums[i] / counts[i] : NAN;
  return sums;
}

float Stack::median_between(int first, int end) const {
  const auto middle = profile_.begin() + reach_;
  return median_of_known({middle + std::max(first, -reach_), middle + std::min(end, reach_ + 1)},
                         4);
}

double Stack::terms_at(double deviation) const {
  return std::fmin(std::max(std::pow(mean_ / deviation, 2), 0.5), terms_);
}

/// The cube root of a sum of powers is nearly normal.
double Stack::normal_level(double level, double terms) const {
  const double root = std::sqrt(terms * (end_row_ - first_row_));
  return 3 * root * (std::cbrt(1 + level / root) - 1);
}

bool Stack::as_rare_as(double snr) const {
  const double terms = terms_at(deviation_);
  return 2 * terms > terms_ || normal_level(snr_, terms) >= normal_level(snr, terms_);
}

/// Of one value at those offsets, from differences, which a slope does not change. NaN for too few.
double Stack::deviation_between(int first, int end) const {
  std::vector<float> differences;
  for (int row = 0; row < end_row_; row += 1 + end_row_ / most_sampled_rows) {
    const float* weighed = job_.weighed.row(row);
    for (int column = nearest(row) + first; column + independent_lag < nearest(row) + end;
         ++column) {
      const float difference = std::abs(value(row, column) - value(row, column + independent_lag));
      // What was taken out before has no noise.
      if (!std::isnan(difference) && weighed[column] != 0 && weighed[column + independent_lag] != 0)
        differences.push_back(difference);
    }
  }
  // Other signals lie beyond this. Values of a few bits may have a median of 0.
  const float usual = median_of_known(differences, 32);
  const float most =
      usual == 0 ? 7 : static_cast<float>(4.5 + 5 / std::sqrt(terms_at(usual))) * usual;
  double squares = 0;
  double count = 0;
  for (const float difference : differences) {
    squares += difference < most ? difference * difference : 0;
    count += difference < most ? 1 : 0;
  }
  return squares > 0 ? std::sqrt(squares / count / 2) : NAN;
}

/// The mean of both sides', unless one is clearly noisier, as at the edge of a broad emission.
double Stack::measure_deviation() const {
  const double left = deviation_between(-reach_, -half_ - 1);
  const double right = deviation_between(half_ + 2, reach_ + 1);
  const double both = (std::fmax(left, right) + std::fmin(left, right)) / 2;
  if (std::isnan(both)) return 1;
  const int near = half_ + reach_ / 4;
  const double noisiest =
      std::fmax(deviation_between(-near, -half_ - 1), deviation_between(half_ + 2, near + 1));
  const double doubt =
      (4 + 4 / std::sqrt(terms_)) / std::sqrt(reach_ / 2.0 * std::min(end_row_, most_sampled_rows));
  return noisiest > (1.1 + doubt) * both ? noisiest : both;
}

/// By what factor parallel tracks differ more than independent noise would let them: through a
/// window, a fixed pattern in the passband or a forest of interference. 1 unless that is clear.
double Stack::roughness(double expected) const {
  const int box = 2 * half_ + 1;
  std::vector<float> means;
  for (auto first = profile_.begin(); first + box <= profile_.end(); ++first)
    means.push_back(std::reduce(first, first + box) / static_cast<float>(box));
  // Second differences, which a slope does not change.
  std::vector<float> bends;
  for (int i = 0, lag = box + independent_lag - 1; i + 2 * lag < std::ssize(means); ++i) {
    const float bend = std::abs(means[i] - 2 * means[i + lag] + means[i + 2 * lag]);
    const bool beside = i + 2 * lag + box < reach_ - half_ - 1 || i > reach_ + half_ + 1;
    if (beside && !std::isnan(bend)) bends.push_back(bend);
  }
  const double independent = static_cast<double>(bends.size()) / box;
  if (independent < 3) return 1;
  const double found = median_of_known(bends) / (0.6745 * std::sqrt(6));
  const double factor = found / (expected / std::sqrt(box));
  return factor > 1 + 4 / std::sqrt(independent) ? factor : 1;
}

/// About the height of a ripple with a period of a few flanks, on both sides. 0 unless one is
/// clear.
double Stack::ripple_beside(double expected, int length) const {
  double least = HUGE_VAL;
  for (const int start : {-reach_, half_ + length + 1}) {
    std::vector<float> levels;
    for (int first = start; first + length <= start + reach_ - half_ - length; first += length / 2)
      levels.push_back(median_between(first, first + length));
    std::vector<float> bends;
    for (std::size_t i = 4; i < levels.size(); ++i)
      bends.push_back(std::abs(levels[i] - 2 * levels[i - 2] + levels[i - 4]));
    least = std::min<double>(least, std::fmax(median_of_known(bends, 3), 0));
  }
  return least > 5 * expected ? least : 0;
}

/// The level far from the track stands, unless the higher of the two flanks clearly differs.
void Stack::find_level(double deviation) {
  const int length = std::max(16, 4 * half_);
  const auto flanks = [&](int gap) {
    const auto flank = [&](int direction, int from) {
      return direction < 0 ? median_between(-from - length + 1, -from + 1)
                           : median_between(from, from + length);
    };
    const int from = half_ + gap;
    const float left = flank(-1, from);
    const float right = flank(1, from);
    const float higher = std::fmax(left, right);
    // On an even slope the level lies between the two, and at a step with the higher.
    const float fall = (flank(left > right ? -1 : 1, from + length) - higher) *
                       (0.5F + static_cast<float>(from) / static_cast<float>(length));
    return fall > 0
               ? std::fmax(higher - fall, std::isnan(left + right) ? higher : (left + right) / 2)
               : higher;
  };
  floor_ = median_between(-reach_, reach_ + 1);
  if (std::isnan(floor_)) floor_ = 0;
  const TrackSum top = sum_across(reach_, std::max(width_, 1.0), 2 * reach_ + 1,
                                  [&](int i) { return profile_[i] - floor_; });
  const double half_height = floor_ + top.sum / std::max(width_, 1.0) / 2;
  // Far out, one low value is no end yet.
  const auto extent = [&](int direction) {
    int end = std::max(half_ - 1, 0);
    for (int offset = end + 1; offset <= std::min(end + 1 + end / 4, reach_); ++offset) {
      if (profile_[reach_ + direction * offset] > half_height) end = offset;
    }
    return end;
  };
  half_height_width_ = extent(-1) + extent(1) + 1;

  double near = flanks(2);
  const double ripple = ripple_beside(1.25 * deviation / std::sqrt(length), length);
  if (ripple > 0) {
    near = std::fmax(near, std::fmin(near + ripple, floor_ + 2 * ripple));
  } else if (half_height_width_ > widest_signal + width_) {
    // The round top of a hump stands a little over its own flanks.
    near += 0.15 * std::max(near - floor_, 0.0);
    half_height_width_ = std::max(width_, 1.0);
  } else {
    near = std::fmin(near, std::fmin(flanks(8), flanks(24)));
  }
  const double doubt = 2.5 * 1.25 * deviation / std::sqrt(length);
  level_ = std::isnan(near) ? floor_ : std::clamp(floor_, near - doubt, near + doubt);
}

/// A signal that is one column wide in every row is best summed without its neighbours.
void Stack::add_up_rows() {
  snr_ = -HUGE_VAL;
  for (const double width : {width_, width_ < 1.5 ? 0 : width_ + 1}) {
    std::vector<TrackSum> rows;
    TrackSum total;
    for (int row = 0; row < end_row_; ++row) {
      total +=
          rows.emplace_back(sum_across(middles_[row], width, job_.powers.columns, [&](int column) {
            return (value(row, column) - level_) / deviation_;
          }));
    }
    if (total.level() <= snr_) continue;
    snr_ = total.level();
    rows_ = std::move(rows);
  }
}

/// All that hold the track, unless the signal is clearly missing before and after some of them.
void Stack::find_rows() {
  while (first_row_ + 1 < end_row_ && rows_[first_row_].variance == 0) ++first_row_;
  while (end_row_ - 1 > first_row_ && rows_[end_row_ - 1].variance == 0) --end_row_;
  const auto sum_of = [&](int first, int end) {
    TrackSum total;
    for (int row = first; row < end; ++row) total += rows_[row];
    return total;
  };
  const TrackSum whole = sum_of(first_row_, end_row_);
  if (whole.sum <= 0) return;
  int first = first_row_;
  int end = end_row_;
  for (int round = 0; round < 4; ++round) {
    const TrackSum inside = sum_of(first, end);
    const double half_strength = inside.sum / inside.variance / 2;
    double best = 0;
    double running = 0;
    for (int row = first_row_, from = row; row < end_row_; ++row) {
      if (running <= 0) running = 0, from = row;
      running += rows_[row].sum - half_strength * rows_[row].variance;
      if (running > best) best = running, first = from, end = row + 1;
    }
  }
  // A strong signal that only fades is still there.
  const auto empty = [&](int from, int to) { return sum_of(from, to).level() < 5; };
  while (first > first_row_ && !empty(first_row_, first)) --first;
  while (end < end_row_ && !empty(end, end_row_)) ++end;
  if (std::pow(sum_of(first, end).level(), 2) < snr_ * snr_ + 16) return;
  first_row_ = first;
  end_row_ = end;
}

/// The most rows in which some path would meet a burst that high, by how many lie beside the track.
std::size_t Stack::bursts_by_chance(double height) const {
  constexpr double paths_nearby = 1e8;
  const int rows = job_.powers.rows;
  double bursts = 0.5;
  double cells = 1;
  for (int row = 0; row < rows; row += 1 + rows / most_sampled_rows) {
    for (int offset = -reach_; offset <= reach_; ++offset) {
      if (std::abs(offset) <= half_ + half_height_width_) continue;
      bursts += value(row, nearest(row) + offset) - level_ > height * deviation_ ? 1 : 0;
      ++cells;
    }
  }
  const double chance = 2 * std::max(width_, 1.0) * bursts / cells;
  int met = 0;
  for (double paths = paths_nearby * rows * chance; paths > 0.01 && met < rows * 2 / 3;) {
    ++met;
    paths *= chance * (rows - met) / (met + 1);
  }
  return met;
}

double Stack::lasting_snr() const {
  constexpr double least_burst = 12;
  // Each row's sum, in which no one column of a wide track counts for much more than the others.
  std::vector<std::pair<TrackSum, double>> rows;
  std::vector<float> across;
  for (int row = 0; row < job_.powers.rows; ++row) {
    if (rows_[row].variance == 0) continue;
    across.clear();
    for (int column = nearest(row) - half_; column <= nearest(row) + half_; ++column)
      across.push_back(static_cast<float>((value(row, column) - level_) / deviation_));
    const double most =
        half_ < 2 ? HUGE_VAL : least_burst + 2 * std::fmax(median_of_known(across), 0);
    double peak = 0;
    const TrackSum sum =
        sum_across(middles_[row], std::max(width_, 1.0), job_.powers.columns, [&](int column) {
          const double one = (value(row, column) - level_) / deviation_;
          peak = std::fmax(peak, one);
          return one > most ? 0 : one;
        });
    rows.emplace_back(half_ < 2 ? rows_[row] : sum, peak);
  }
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.first.level(); });
  const auto all = static_cast<std::size_t>(job_.powers.rows);
  std::size_t dropped = all < 3 ? 0 : std::clamp<std::size_t>(all / 4, 1, 3);
  const auto strong = [&](const auto& row) { return row.second > least_burst; };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(rows, strong));
  if (half_ < 2 && count > dropped) dropped = std::max(dropped, bursts_by_chance(least_burst));
  TrackSum rest;
  for (std::size_t i = dropped; i < rows.size(); ++i) rest += rows[i].first;
  return rest.level();
}

double Stack::wary_snr() const {
  const int from = std::max(half_, static_cast<int>(half_height_width_) / 2) + 2;
  const int length = std::max(16, 2 * half_);
  double least = snr_;
  std::vector<float> flank;
  for (const int direction : {-1, 1}) {
    TrackSum total;
    double deviations = 0;
    double count = 0;
    for (int row = 0; row < job_.powers.rows; ++row) {
      if (rows_[row].variance == 0) continue;
      flank.clear();
      for (int offset = from; offset < from + length; ++offset)
        flank.push_back(value(row, nearest(row) + direction * offset));
      const auto [mean, deviation] =
          mean_and_deviation(flank).value_or(std::pair(level_, deviation_));
      const TrackSum one = sum_across(middles_[row], std::max(width_, 1.0), job_.powers.columns,
                                      [&](int column) { return value(row, column) - mean; });
      total += {one.sum / std::max(deviation, deviation_), one.variance};
      deviations += deviation;
      ++count;
    }
    const double terms = terms_at(deviations / count);
    least =
        std::min(least, 2 * terms > terms_ ? total.level() : normal_level(total.level(), terms));
  }
  return least;
}

Track Stack::line() const {
  const double count = end_row_ - first_row_;
  const double middle_row = (first_row_ + end_row_ - 1) / 2.0;
  double mean = 0;
  double moment = 0;
  for (int row = first_row_; row < end_row_; ++row) {
    mean += middles_[row] / count;
    moment += (middles_[row] - middles_[first_row_]) * (row - middle_row);
  }
  const double slope = count > 1 ? 12 * moment / (count * (count * count - 1)) : 0;
  return {.start = mean - slope * middle_row,
          .slope = std::abs(slope) < 1e-9 ? 0 : slope,
          .width = width_};
}

std::vector<double> Stack::centred_middles() const {
  const double middle_row = (first_row_ + end_row_ - 1) / 2.0;
  const auto reach = static_cast<int>(std::ceil(half_height_width_));
  double power = 0;
  double moment = 0;
  double turning = 0;
  for (int row = first_row_; row < end_row_; ++row) {
    for (int column = nearest(row) - reach; column <= nearest(row) + reach; ++column) {
      const double excess = std::isnan(value(row, column)) ? 0 : value(row, column) - level_;
      power += excess;
      moment += excess * (column - middles_[row]);
      turning += excess * (column - middles_[row]) * (row - middle_row);
    }
  }
  const double rows = end_row_ - first_row_;
  const double shift = moment / power;
  double slope = rows > 1 ? 12 * turning / (power * (rows * rows - 1)) : 0;
  // As with a narrow one, a drift far under its own width is taken for none.
  if (std::abs(line().slope + slope) * rows < half_height_width_ / 8) slope = -line().slope;
  std::vector<double> middles = middles_;
  const bool sound = power > 0 && std::abs(shift) + std::abs(slope) * rows / 2 < 2 * reach;
  if (!sound) return middles;
  for (int row = 0; row < std::ssize(middles); ++row)
    middles[row] += shift + slope * (row - middle_row);
  return middles;
}

}  // namespace gpudyno::spectrum
