#include "spectrum/drift/inject.hpp"

#include <algorithm>
#include <numbers>
#include <random>

#include "core/seeded.h"

namespace gpudyno::spectrum {
namespace {

/// Tones of one search lie at least so many columns apart, and are at most so many.
constexpr double columns_between_tones = 512;
constexpr double most_tones_at_once = 256;
constexpr int tone_skirt = 6;
constexpr int noise_reach = 128;

/// From 0 to 1.
double drawn(std::size_t tone, u32 purpose) { return (seeded_float(purpose, tone) + 1) / 2; }

/// The share of a tone's power in a column so far from its middle, as it crosses `smear` columns.
double share_in_column(double away, double smear) {
  const int moments = 1 + static_cast<int>(std::ceil(4 * smear));
  const int first = std::max(
      0, static_cast<int>((0.5 + (away - 2 * tone_skirt) / std::max(smear, 1.0)) * moments));
  double share = 0;
  for (int i = first; i < moments; ++i) {
    const double angle = std::numbers::pi * (away - smear * ((i + 0.5) / moments - 0.5));
    if (angle < -2 * tone_skirt * std::numbers::pi) break;
    share += angle == 0 ? 1 : std::pow(std::sin(angle) / angle, 2);
  }
  return share / moments;
}

/// From the mean difference, without those far over it, which real signals make.
double deviation_of(std::span<const float> powers, double terms) {
  double mean = HUGE_VAL;
  for (int round = 0; round < 4; ++round) {
    double sum = 0;
    double count = 0;
    for (std::size_t i = 0; i + independent_lag < powers.size(); ++i) {
      const double difference = std::abs(powers[i] - powers[i + independent_lag]);
      if (difference <= 8 * mean && std::isfinite(difference)) sum += difference, ++count;
    }
    mean = count > 0 ? sum / count : 0;
  }
  return mean * deviation_per_difference(terms);
}

void plant(Scan& scan, const Sheet& sheet, const DriftSignal& tone, std::mt19937& random) {
  const ScanFacts& facts = scan.facts;
  const double slope = tone.drift_hz_s / facts.unit_drift();
  // Within one transform a drift is coherent, and costs as little as under half its smear would.
  const double smear = std::abs(slope - sheet.chirp) * (sheet.shape.smeared ? 1 : 0.45);
  const double reach = smear / 2 + tone_skirt;
  std::normal_distribution normal;
  for (int row = 0; row < sheet.shape.rows; ++row) {
    const double middle =
        (tone.at(sheet.start_seconds + (row + 0.5) * facts.header.row_seconds) - sheet.first_hz) /
        facts.step_hz();
    const auto column = [&](double away) {
      return static_cast<int>(std::clamp<double>(middle + away, 0, sheet.columns));
    };
    const int first = column(-reach);
    const int end = column(reach + 1);
    if (first == end) continue;
    const int origin = column(-reach - noise_reach);
    std::vector<float> powers(column(reach + noise_reach) - origin);
    scan.read(row, origin, {powers.data(), powers.size(), 1, static_cast<int>(powers.size())});
    const double deviation = deviation_of(powers, sheet.shape.terms);
    for (int at = first; at < end; ++at) {
      const double power =
          tone.snr / std::sqrt(sheet.shape.rows) * share_in_column(at - middle, smear);
      // A tone beats with the noise, and so makes its column noisier too.
      const double beat = std::sqrt(2 * power / std::sqrt(sheet.shape.terms)) * normal(random);
      powers[at - origin] += static_cast<float>(deviation * (power + beat));
    }
    scan.overwrite(row, first,
                   {powers.begin() + (first - origin), powers.begin() + (end - origin)});
  }
}

}  // namespace

Completeness::Score Completeness::total() const {
  Score all;
  for (const auto& range : scores) {
    for (const Score& score : range)
      all = {all.planted + score.planted, all.recovered + score.recovered};
  }
  return all;
}

bool inject_tones(DriftSearch& search, Scan& scan, const Injection& injection,
                  Completeness& completeness) {
  const ScanFacts& facts = scan.facts;
  const double bin_hz = std::abs(facts.step_hz());
  const double band = facts.highest_hz() - facts.lowest_hz();
  const double room = injection.max_drift * facts.seconds + columns_between_tones * bin_hz;
  const auto at_once = static_cast<std::size_t>(std::clamp(band / room, 1.0, most_tones_at_once));
  constexpr std::size_t strengths = Completeness::strengths.size();
  const auto range_of = [](std::size_t number) {
    return number / strengths % Completeness::ranges;
  };

  for (std::size_t done = 0; done < injection.count; done += at_once) {
    const std::size_t count = std::min(at_once, injection.count - done);
    std::vector<DriftSignal> tones;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t number = injection.first + done + i;
      const double share =
          (static_cast<double>(range_of(number)) + drawn(number, 1)) / Completeness::ranges;
      const double drift = std::copysign(std::lerp(injection.min_drift, injection.max_drift, share),
                                         drawn(number, 2) - 0.5);
      // Each has a slot of the band to itself, and stays within it if it can.
      const double slot = band / static_cast<double>(count);
      const double play = std::max(slot - std::abs(drift) * facts.seconds - 64 * bin_hz, bin_hz);
      const double middle = facts.lowest_hz() + slot * (static_cast<double>(i) + 0.5) +
                            play * (drawn(number, 3) - 0.5);
      tones.push_back({.frequency_hz = middle - drift * facts.seconds / 2,
                       .drift_hz_s = drift,
                       .snr = injection.snr * Completeness::strengths[number % strengths],
                       .duration_s = facts.seconds,
                       .width_hz = 4 * bin_hz + std::abs(drift) * facts.header.row_seconds});
    }
    std::mt19937 random(injection.first + done);
    const auto plant_all = [&](const Sheet& sheet) {
      for (const DriftSignal& tone : tones) plant(scan, sheet, tone, random);
    };
    const auto tick = [&](double share) {
      injection.tick((static_cast<double>(done) + share * static_cast<double>(count)) /
                     static_cast<double>(injection.count));
    };
    const ScanFinds finds = search.run(scan, {injection.snr, tones, plant_all, tick});
    if (!finds.whole) return false;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t number = injection.first + done + i;
      Completeness::Score& score = completeness.scores[range_of(number)][number % strengths];
      ++score.planted;
      const auto is_it = [&](const DriftSignal& found) {
        return coincide(found, tones[i], bin_hz);
      };
      score.recovered += std::ranges::any_of(finds.signals, is_it) ? 1 : 0;
    }
  }
  return true;
}

}  // namespace gpudyno::spectrum
