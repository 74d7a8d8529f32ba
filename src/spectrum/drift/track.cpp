#include "spectrum/drift/track.hpp"

#include <array>

namespace gpudyno::spectrum {
namespace {

constexpr double finest_step = 0.1;
constexpr int most_steps_at_scale = 32;

TrackSum row_sum(const Plane& weighed, int row, double middle, double width) {
  const float* values = weighed.row(row);
  return sum_across(middle, width, weighed.columns, [&](int column) { return values[column]; });
}

/// Rows outside the plane count as noise, or a track would gain by leaving it.
double track_level(const Plane& weighed, const Track& track) {
  TrackSum total;
  const double width = track.breadth();
  for (int row = 0; row < weighed.rows; ++row) {
    const TrackSum one = row_sum(weighed, row, track.at(row), width);
    total += {one.sum, std::max(one.variance, std::max(width - 0.5, 0.5))};
  }
  return total.level();
}

/// The row about which the track's power is balanced.
double pivot_of(const Plane& weighed, const Track& track) {
  double moment = 0;
  double weight = 0;
  for (int row = 0; row < weighed.rows; ++row) {
    const double sum = std::max(row_sum(weighed, row, track.at(row), track.breadth()).sum, 0.0);
    moment += sum * sum * row;
    weight += sum * sum;
  }
  return weight > 0 ? moment / weight : 0;
}

struct Climber {
  Climber(const Plane& on, const Track& from)
      : weighed(on), track(from), level(track_level(on, from)) {}

  bool attempt(const Track& other) {
    if (std::abs(other.slope) > 2 * max_slope) return false;
    const double reached = track_level(weighed, other);
    if (!(reached > level + 1e-6 * std::abs(level))) return false;
    track = other;
    level = reached;
    return true;
  }

  /// Moves it sideways, or turns it about its pivot or either end, by about so many columns.
  bool step(double columns, double pivot) {
    const double last = weighed.rows - 1;
    const double turn = columns / last;
    const std::array<std::array<double, 2>, 4> moves{
        {{columns, 0}, {-2 * turn * pivot, 2 * turn}, {0, turn}, {-columns, turn}}};
    bool moved = false;
    for (const auto& [along, steeper] : moves) {
      for (const double sign : {1.0, -1.0}) {
        Track other = track;
        other.start += sign * along;
        other.slope += sign * steeper;
        if (!attempt(other)) continue;
        moved = true;
        break;
      }
    }
    return moved;
  }

  void climb(double widest) {
    for (int halvings = 0; std::ldexp(widest, -halvings) > finest_step; ++halvings) {
      for (int steps = 0; steps < most_steps_at_scale; ++steps) {
        if (!step(std::ldexp(widest, -halvings), pivot_of(weighed, track))) break;
      }
    }
  }

  /// A steady carrier fits many slight slopes about as well as none, which is the truth.
  void prefer_steady() {
    if (std::abs(track.slope) * (weighed.rows - 1) > 1.5 * std::max(track.width, 1.0)) return;
    Track steady = track;
    steady.start = track.at(pivot_of(weighed, track));
    steady.slope = 0;
    for (const double start : {std::round(steady.start), steady.start}) {
      steady.start = start;
      const double reached = track_level(weighed, steady);
      if (reached * reached <= 0.98 * level * level - 6) continue;
      track = steady;
      level = reached;
    }
  }

  const Plane& weighed;
  Track track;
  double level;
};

/// Goes on from the block before `first`, in that direction, with blocks of so many rows.
void follow_from(const Plane& weighed, const Track& track, int first, int direction, int block,
                 std::vector<double>& middles) {
  const double width = std::max(track.breadth(), 1.0);
  const int reach = static_cast<int>(6 + width);
  double aside = 0;
  double bend = 0;
  for (; first >= 0 && first < weighed.rows; first += direction * block) {
    const int rows = std::min(block, direction > 0 ? weighed.rows - first : first + 1);
    const auto middle = [&](int i) {
      return track.at(first + direction * i) + aside + bend * (i + 1);
    };
    const auto level = [&](double shift) {
      TrackSum total;
      for (int i = 0; i < rows; ++i)
        total += row_sum(weighed, first + direction * i, middle(i) + shift, width);
      return total.level();
    };
    double shift = 0;
    double best = std::max(1.3 * level(0) + 2, 5.0);
    for (int halves = -2 * reach; halves <= 2 * reach; ++halves) {
      // Of two signals, the nearer is the likelier.
      const double reached = level(halves / 2.0) * (1 - 0.15 * std::abs(halves) / reach);
      if (reached <= best) continue;
      best = reached;
      shift = halves / 2.0;
    }
    for (int i = 0; i < rows; ++i) middles[first + direction * i] = middle(i) + shift;
    aside += bend * rows + shift;
    bend += 0.6 * shift / block;
  }
}

}  // namespace

std::vector<double> Track::middles(int rows) const {
  std::vector<double> all(rows);
  for (int row = 0; row < rows; ++row) all[row] = at(row);
  return all;
}

Track fit_track(const Plane& weighed, const TreeShape& shape, const TreePath& path) {
  const double slope = path.step * (path.shear + path.move / (path.padded_rows - 1.0));
  Track start{
      .start = path.start + (path.width - 1) / 2.0, .slope = slope, .smeared = shape.smeared};
  const double widest = std::max({shape.rows / 2.0, std::abs(slope), 2.0});
  Climber wide(weighed, start);
  wide.climb(widest);
  wide.prefer_steady();
  if (!shape.smeared || std::max(std::abs(slope), std::abs(wide.track.slope)) < 1.2)
    return wide.track;

  // A steep signal may still be narrow: a pulse in each row, or a simulation.
  start.smeared = false;
  Climber narrow(weighed, start);
  narrow.climb(widest);
  return narrow.level > wide.level ? narrow.track : wide.track;
}

std::vector<double> follow_track(const Plane& weighed, const Track& track) {
  std::vector<double> middles = track.middles(weighed.rows);
  std::vector<double> levels(weighed.rows);
  double sum = 0;
  double squares = 0;
  for (int row = 0; row < weighed.rows; ++row) {
    levels[row] = row_sum(weighed, row, middles[row], std::max(track.breadth(), 1.0)).level();
    sum += levels[row];
    squares += row > 0 ? levels[row] * levels[row - 1] : 0;
  }
  // What a row holds while the signal is on the line. Neighbouring rows' noise does not add to it.
  const double strength = sum > 0 ? std::max(squares / sum, sum / weighed.rows) : 0;
  if (strength * strength * weighed.rows < 3 * 64) return middles;
  const int block = static_cast<int>(std::ceil(64 / (strength * strength)));
  int best = 0;
  double most = 0;
  double running = 0;
  for (int row = 0; row < weighed.rows; ++row) {
    running += levels[row] - (row >= 2 * block ? levels[row - 2 * block] : 0);
    if (running <= most) continue;
    most = running;
    best = std::max(row + 1 - block, 0);
  }
  follow_from(weighed, track, best, 1, block, middles);
  follow_from(weighed, track, best - 1, -1, block, middles);
  return middles;
}

}  // namespace gpudyno::spectrum
