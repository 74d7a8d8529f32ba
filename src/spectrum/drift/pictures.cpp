#include "spectrum/drift/pictures.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "spectrum/drift/search.hpp"
#include "spectrum/drift/stack.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr int most_picture_columns = 320;
constexpr std::uint64_t most_picture_lines = 48;

/// Sums of values that become their standard scores.
struct Scores {
  explicit Scores(std::size_t count) : sums(count), counts(count) {}

  void add(std::size_t place, float value) {
    sums[place] += value;
    ++counts[place];
  }

  [[nodiscard]] std::vector<float> finish() const {
    std::vector<float> scores(sums.size());
    for (std::size_t i = 0; i < sums.size(); ++i)
      scores[i] = counts[i] > 0 ? sums[i] / std::sqrt(counts[i]) : NAN;
    const float middle = median_of_known(scores);
    std::vector<float> distances = scores;
    for (float& score : distances) score = std::abs(score - middle);
    const float deviation = std::max(1.4826F * median_of_known(distances), 1e-30F);
    for (float& score : scores) score = (score - middle) / deviation;
    return scores;
  }

  std::vector<float> sums;
  std::vector<float> counts;
};

class Easel {
 public:
  Easel(const ScanFacts& facts, TrackPicture& picture)
      : facts_(facts),
        picture_(picture),
        line_(picture.line.since(facts.start_seconds)),
        lines_(std::min(facts.rows, most_picture_lines)),
        cells_(0),
        along_(2 * TrackPicture::reach + 1) {
    const double bin_hz = std::abs(facts.step_hz());
    const double bins = (picture.high_hz - picture.low_hz) / bin_hz;
    // Whole bins in each column, or some columns would be noisier than others.
    picture.columns = static_cast<int>(bins / std::ceil(bins / most_picture_columns));
    picture.along_hz = bin_hz * std::ceil(line_.width_hz / bin_hz / 4);
    cells_ = Scores(lines_ * picture.columns);
  }

  /// The sheet's columns that it shows. Of several rates, it shows the line's.
  [[nodiscard]] std::pair<int, int> columns_in(const Scan& scan, const Sheet& sheet) const {
    const int furthest = scan.sheets.back().chirp;
    const double slope =
        std::clamp<double>(line_.drift_hz_s / facts_.unit_drift(), -furthest, furthest);
    if (sheet.chirp != 2 * std::lround(slope / 2)) return {};
    return columns_passed(facts_, sheet,
                          {.frequency_hz = (picture_.low_hz + picture_.high_hz) / 2,
                           .width_hz = (picture_.high_hz - picture_.low_hz) / 2});
  }

  void paint(Scan& scan, const Sheet& sheet) {
    const auto [first, end] = columns_in(scan, sheet);
    std::vector<float> powers(end - first);
    for (int row = 0; row < sheet.shape.rows && first < end; ++row) {
      scan.read(row, first, {powers.data(), powers.size(), 1, end - first});
      const float level = median_of_known(powers);
      const double seconds = sheet.start_seconds + (row + 0.5) * facts_.header.row_seconds;
      const std::size_t line =
          std::min<std::size_t>(seconds / facts_.seconds * static_cast<double>(lines_), lines_ - 1);
      for (int column = first; column < end; ++column) {
        if (!std::isfinite(powers[column - first])) continue;
        const float value = powers[column - first] - level;
        const double hz = sheet.first_hz + column * facts_.step_hz();
        const double across = (hz - picture_.low_hz) / (picture_.high_hz - picture_.low_hz);
        // Round a steady signal the bins lie on the columns' edges, where rounding would part them.
        const double place = across * picture_.columns + 0.01;
        if (place >= 0 && place < picture_.columns)
          cells_.add(line * picture_.columns + static_cast<std::size_t>(place), value);
        const double aside = std::round((hz - line_.at(seconds)) / picture_.along_hz);
        if (std::abs(aside) <= TrackPicture::reach)
          along_.add(static_cast<std::size_t>(aside + TrackPicture::reach), value);
      }
    }
  }

  void finish() {
    picture_.cells = cells_.finish();
    picture_.along = along_.finish();
  }

 private:
  const ScanFacts& facts_;
  TrackPicture& picture_;
  DriftSignal line_;
  std::size_t lines_;
  Scores cells_;
  Scores along_;
};

}  // namespace

void draw_tracks(Scan& scan, std::span<TrackPicture* const> pictures,
                 const std::function<void(double)>& tick) {
  std::vector<Easel> easels;
  for (TrackPicture* picture : pictures) easels.emplace_back(scan.facts, *picture);
  for (std::size_t i = 0; i < scan.sheets.size() && !interrupted(); ++i) {
    const Sheet& sheet = scan.sheets[i];
    const bool shown = std::ranges::any_of(easels, [&](const Easel& easel) {
      const auto [first, end] = easel.columns_in(scan, sheet);
      return first < end;
    });
    const auto report = [&](double share) {
      tick((static_cast<double>(i) + share) / static_cast<double>(scan.sheets.size()));
    };
    if (!shown || !scan.load(sheet, report)) continue;
    for (Easel& easel : easels) easel.paint(scan, sheet);
  }
  scan.unload();
  for (Easel& easel : easels) easel.finish();
}

}  // namespace gpudyno::spectrum
