#include "spectrum/drift/hunt.hpp"

#include <map>
#include <optional>
#include <queue>

#include "core/interrupt.hpp"
#include "device/devices.hpp"
#include "spectrum/drift/stack.hpp"

namespace gpudyno::spectrum {
namespace {

/// Of the threshold. Noise along the best of all paths through a burst stays under it.
constexpr double lasting_share = 0.55;
constexpr double least_gain_of_bend = 1.05;
constexpr double least_crest_width = 10;
constexpr int most_tries_of_path = 3;
constexpr int most_weighings = 3;
/// Either may have raised the estimate of a cell's noise.
constexpr int crowd_in_cell = 3;
constexpr double snr_with_skirts = 1000;

/// Judges what the path leads to, and takes that out whatever it is.
std::optional<Catch> examine(const WeighJob& job, const TreeShape& shape, const TreePath& path,
                             double threshold) {
  Track track = fit_track(job.weighed, shape, path);
  std::optional<Stack> stack;
  const std::vector<double> straight = track.middles(shape.rows);
  stack.emplace(job, shape, straight, track.breadth());
  // At an edge any path passes the tree, and one that is free to bend finds a signal in noise.
  const bool may_bend = !stack->at_edge() || stack->wary_snr() >= threshold;
  if (std::vector<double> middles = may_bend ? follow_track(job.weighed, track) : straight;
      middles != straight) {
    Stack bent(job, shape, std::move(middles), track.breadth());
    if (bent.wary_snr() > least_gain_of_bend * stack->wary_snr() &&
        bent.lasting_snr() > least_gain_of_bend * stack->lasting_snr())
      stack.emplace(std::move(bent));
  }
  const double snr = stack->snr();
  bool signal = snr >= threshold && stack->as_rare_as(threshold) &&
                stack->wary_snr() >= lasting_share * threshold;
  const double lasting = stack->lasting_snr();
  if (signal && stack->width() > 2 * track.breadth() + 1) {
    track.width = stack->width();
    for (int round = 0; round < 2; ++round)
      stack.emplace(job, shape, stack->centred_middles(), track.breadth());
    // At its own width, a crest of a ripple is one among many.
    signal = track.width < least_crest_width || stack->snr() >= threshold;
  }
  Catch found{.track = stack->line(),
              .first_row = stack->first_row(),
              .end_row = stack->end_row(),
              .snr = std::max(snr, stack->snr()),
              .burst = lasting < lasting_share * threshold,
              .momentary = shape.smeared && std::abs(track.slope) > 2 * track.breadth()};
  found.track.width = std::max(stack->width(), track.breadth());
  stack->take_out(signal && !found.burst);
  return signal ? std::optional(found) : std::nullopt;
}

void blank_path(const Plane& weighed, const TreePath& path) {
  for (int row = 0; row < weighed.rows; ++row) {
    for (int column = path.column(row), end = column + path.width; column < end; ++column) {
      if (weighed.holds(column)) weighed.row(row)[column] = 0;
    }
  }
}

/// The groups' best paths. One that led through what has been taken out since may have hidden
/// another, so its group is searched again before any weaker path has its turn.
class PathQueue {
 public:
  PathQueue(TreeSearch& tree, const Plane& weighed, const TreeShape& shape,
            const std::vector<StartRun>& runs)
      : tree_(tree),
        weighed_(weighed),
        shape_(shape),
        first_(runs[0].first),
        keys_((runs.back().first - first_) / starts_in_group + runs.back().groups),
        tries_(keys_.size()) {
    for (const StartRun run : runs) search((run.first - first_) / starts_in_group, run.groups);
  }

  /// Stays the strongest until it is taken out.
  std::optional<TreePath> strongest() {
    while (!queue_.empty()) {
      const auto [key, group] = queue_.top();
      if (keys_[group] != key || tries_[group] > most_tries_of_path + 1) {
        queue_.pop();
        continue;
      }
      const TreePath path(shape_, key, first_ + group * starts_in_group);
      const bool unchanged = path.level(weighed_) * std::sqrt(shape_.rows) > 0.99 * path.sum;
      if (tries_[group]++ < most_tries_of_path && unchanged) return path;
      if (unchanged) blank_path(weighed_, path);
      search_around(group);
    }
    return std::nullopt;
  }

 private:
  /// The tree's early passes cover as many more starts as it has rows anyway.
  void search_around(int group) {
    const int reach = 2 + shape_.rows / starts_in_group;
    int first = group;
    int end = group + 1;
    while (first > std::max(group - reach, 0) && keys_[first - 1] != 0) --first;
    while (end < std::min<int>(group + reach, std::ssize(keys_)) && keys_[end] != 0) ++end;
    search(first, end - first);
  }

  void search(int first, int groups) {
    std::vector<PathKey> found(groups);
    tree_.search(weighed_, shape_, first_ + first * starts_in_group, found);
    for (int group = first; group < first + groups; ++group) {
      const PathKey key = found[group - first];
      if (std::exchange(keys_[group], key) == key || key == 0) continue;
      tries_[group] = 0;
      queue_.emplace(key, group);
    }
  }

  TreeSearch& tree_;
  const Plane& weighed_;
  const TreeShape& shape_;
  int first_;
  std::vector<PathKey> keys_;
  std::vector<int> tries_;
  std::priority_queue<std::pair<PathKey, int>> queue_;
};

}  // namespace

std::vector<StartRun> flagged_runs(std::span<const PathKey> keys, int first, int gap) {
  std::vector<StartRun> runs;
  for (int group = 0; group < std::ssize(keys); ++group) {
    if (keys[group] == 0) continue;
    const int column = first + group * starts_in_group;
    if (runs.empty() || column > runs.back().first + runs.back().groups * starts_in_group + gap)
      runs.push_back({column});
    runs.back().groups = (column - runs.back().first) / starts_in_group + 1;
  }
  return runs;
}

Hunter::Hunter()
    : device_(open_device(Spec{.id = "cpu", .threads = 1})),
      queue_(device_->make_queue()),
      tree_(*device_, *queue_),
      memory_(*device_) {}

Plane Hunter::powers(int rows, int columns) {
  const auto pitch = static_cast<std::size_t>(columns);
  return powers_ = {memory_.take<float>(rows * pitch).data(), pitch, rows, columns};
}

std::vector<Catch> Hunter::hunt(const TreeShape& shape, double threshold,
                                std::vector<StartRun> runs) {
  WeighJob job = tree_.weigh(powers_, shape);
  const StartRun all{runs[0].first,
                     (runs.back().first - runs[0].first) / starts_in_group + runs.back().groups};
  std::vector<Catch> found;
  for (int round = 0; round < most_weighings && !runs.empty(); ++round) {
    PathQueue paths(tree_, job.weighed, shape, runs);
    std::map<int, int> crowds;
    bool crowded = false;
    while (const std::optional<TreePath> path = paths.strongest()) {
      if (interrupted()) return found;
      const std::optional<Catch> one = examine(job, shape, *path, threshold);
      if (one) found.push_back(*one);
      if (!one || one->burst) continue;
      crowded = ++crowds[path->column(shape.rows / 2) >> shape.log2_cell] >= crowd_in_cell ||
                one->snr > snr_with_skirts || crowded;
    }
    runs = crowded ? weigh_again(job, shape, all) : std::vector<StartRun>();
  }
  return found;
}

std::vector<StartRun> Hunter::weigh_again(WeighJob& job, const TreeShape& shape, StartRun all) {
  const std::span cells(job.cells, static_cast<std::size_t>(job.cells_in_row) * shape.rows);
  const std::span weighed(job.weighed.values, job.weighed.pitch * shape.rows);
  const std::vector<CellNoise> before(cells.begin(), cells.end());
  std::vector<bool> taken(weighed.size());
  for (std::size_t i = 0; i < weighed.size(); ++i) taken[i] = weighed[i] == 0;
  job = tree_.weigh(powers_, shape);
  for (std::size_t i = 0; i < weighed.size(); ++i) weighed[i] = taken[i] ? 0 : weighed[i];

  std::vector<PathKey> due(all.groups);
  for (int cell = 0; cell < job.cells_in_row; ++cell) {
    int quieter = 0;
    for (std::size_t i = cell; i < cells.size(); i += job.cells_in_row)
      quieter += cells[i].scale > 1.5F * before[i].scale ? 1 : 0;
    if (4 * quieter < shape.rows) continue;
    const auto group_of = [&](int column) {
      return std::clamp((column - all.first) / starts_in_group, 0, all.groups);
    };
    std::fill(due.begin() + group_of(((cell - 1) << shape.log2_cell) - shape.reach()),
              due.begin() + group_of(((cell + 2) << shape.log2_cell) + shape.reach()), 1);
  }
  return flagged_runs(due, all.first, 0);
}

}  // namespace gpudyno::spectrum
