#include "machine/benchmarks/spectrum/trees.hpp"

#include <algorithm>
#include <future>

#include "core/format.hpp"
#include "core/seeded.h"
#include "embedded/plain_tree_image.hpp"
#include "machine/benchmarks/spectrum/plain_tree.hpp"
#include "spectrum/drift/tree.hpp"

namespace gpudyno {
namespace {

using spectrum::PathKey;
using spectrum::Plane;
using spectrum::starts_in_group;

/// 4 Hz/s is 26 bins of 2.79 Hz in each row of 18.25 s. The noise is uniform, and never passes the
/// bar.
constexpr spectrum::TreeShape green_bank{.rows = plain_tree_rows,
                                         .least_slope = -26.13,
                                         .most_slope = 26.13,
                                         .smeared = true,
                                         .log2_cell = 8,
                                         .terms = 100,
                                         .bar = 8};
constexpr int lines_in_coarse_channel = 4;
constexpr float line_height = 2;
constexpr u32 tree_seed = 71;
/// Of the planted line's SNR, which is 13.9. The noise along it, and in its estimate, makes the
/// rest.
constexpr float least_line_snr = 9;
constexpr double allowed_sum_ulp = 16;

void plain_level_on_cpu(Block block, const float* from, float* to, PlainLevel level) {
  const auto [begin, end] = block.share(level.columns);
  for (int row = 0; row < plain_tree_rows; ++row) {
    for (auto column = static_cast<int>(begin); column < static_cast<int>(end); ++column)
      plain_sums(from, to, level, row, column);
  }
}

void plain_best_on_cpu(Block block, const float* sums, PathKey* keys, PlainBest best) {
  const auto [begin, end] = block.share(best.starts, starts_in_group);
  for (auto start = static_cast<int>(begin); start < static_cast<int>(end); ++start)
    keys[start / starts_in_group] =
        std::max(keys[start / starts_in_group], plain_key(sums, best, start));
}

/// Coarse channels of noise, each with some lines that follow a path of the tree.
class TreeWorkload {
 public:
  TreeWorkload(Bench& bench, int coarse_channels, int columns)
      : bench_(bench),
        coarse_channels_(coarse_channels),
        columns_(columns),
        powers_(bench.device().allocate(coarse_channels * channel_floats() * sizeof(float))),
        keys_(bench.device().allocate(coarse_channels * groups() * sizeof(PathKey))),
        tree_(bench.device(), bench.queue()) {
    bench.data().fill(powers_.span(), tree_seed);
    for (int line = 0; line < coarse_channels * lines_in_coarse_channel; ++line) {
      const Plane plane = powers(line / lines_in_coarse_channel);
      for (int row = 0; row < plane.rows; ++row) {
        float* const place = plane.row(row) + planted(line).column(row);
        const float power = seeded_float(tree_seed, place - powers(0).values) + line_height;
        bench.queue().upload({place, 0, sizeof power}, &power);
        bench.queue().finish();
      }
    }
  }

  [[nodiscard]] std::size_t groups() const { return columns_ / starts_in_group; }
  [[nodiscard]] std::size_t channel_floats() const {
    return std::size_t{plain_tree_rows} * columns_;
  }
  [[nodiscard]] Plane powers(int channel) const {
    return {powers_.span().pointer<float>() + channel * channel_floats(),
            static_cast<std::size_t>(columns_), plain_tree_rows, columns_};
  }
  [[nodiscard]] std::span<PathKey> keys(int channel) const {
    return {keys_.span().pointer<PathKey>() + channel * groups(), groups()};
  }
  void poison() const { bench_.queue().fill(keys_.span(), 0xFF); }

  /// Every line must be its group's best path, with the right sum, and nothing may pass elsewhere.
  Check check() {
    const std::vector<PathKey> found = read_back<PathKey>(bench_.queue(), keys_.span());
    UlpTally tally;
    std::vector<bool> explained(found.size());
    for (int line = 0; line < coarse_channels_ * lines_in_coarse_channel; ++line) {
      const int channel = line / lines_in_coarse_channel;
      const spectrum::TreePath truth = planted(line);
      const std::size_t group = channel * groups() + truth.start / starts_in_group;
      const spectrum::TreePath best(green_bank, found[group],
                                    truth.start / starts_in_group * starts_in_group);
      const Plane on_device = tree_.weigh(powers(channel), green_bank).weighed;
      double exact = 0;
      int shared_rows = 0;
      for (int row = 0;
           row < plain_tree_rows && best.width == 1 && on_device.holds(best.column(row)); ++row) {
        exact += read_back<float>(bench_.queue(),
                                  {on_device.row(row) + best.column(row), 0, sizeof(float)})[0];
        shared_rows += best.column(row) == truth.column(row) ? 1 : 0;
      }
      if (shared_rows < plain_tree_rows - 1 ||
          !(best.sum > least_line_snr * std::sqrt(plain_tree_rows)))
        return {.fault = formatted("the line from column {} of coarse channel {} was not found",
                                   truth.start, channel)};
      tally.add(group, ulps_off(best.sum, exact, exact));
      std::fill_n(explained.begin() + static_cast<std::ptrdiff_t>(group) - 2, 5, true);
    }
    for (std::size_t group = 0; group < found.size(); ++group) {
      if (found[group] != 0 && !explained[group])
        return {.fault = formatted("a path from group {} passes the bar, where there is only noise",
                                   group)};
    }
    return check_ulps(tally, allowed_sum_ulp);
  }

 private:
  [[nodiscard]] spectrum::TreePath planted(int line) const {
    constexpr int paths = 2 * 26 * plain_tree_rows;
    const PathKey number = plain_tree_rows + line * 397 % paths;
    const int slot = columns_ / lines_in_coarse_channel;
    return {green_bank, number << 9,
            line % lines_in_coarse_channel * slot + slot / 2 + line * 37 % 1024};
  }

  Bench& bench_;
  int coarse_channels_;
  int columns_;
  Buffer powers_;
  Buffer keys_;
  spectrum::TreeSearch tree_;
};

/// It weighs as ours does, and follows only the paths that are one column wide.
class PlainTree {
 public:
  PlainTree(Bench& bench, int columns)
      : bench_(bench),
        weigher_(bench.device(), bench.queue()),
        columns_(columns + plain_tree_rows),
        sums_(bench.device().allocate(2 * sizeof(float) * plain_tree_rows * columns_)) {
    const auto module = bench.device().load(
        {.cuda_image = embedded::plain_tree_image(),
         .cpu_kernels = {{"plain_level", plain_level_on_cpu}, {"plain_best", plain_best_on_cpu}}});
    level_ = module->kernel("plain_level");
    best_ = module->kernel("plain_best");
  }

  void search(const Plane& powers, std::span<PathKey> keys) {
    Queue& queue = bench_.queue();
    const Span weighed{weigher_.weigh(powers, green_bank).weighed.values};
    const Span key_memory{keys.data(), 0, keys.size_bytes()};
    const Geometry geometry = cover(bench_.spec(), columns_, 256, 256);
    const Span even = sums_.span().first(sums_.bytes() / 2);
    const Span odd = sums_.span().part(even.bytes, even.bytes);
    const auto least = static_cast<int>(std::floor(green_bank.least_slope));
    queue.fill(key_memory, 0);
    for (int shear = least; shear < green_bank.most_slope; ++shear) {
      queue.launch(*level_, geometry,
                   {weighed, even, PlainLevel{2, shear, powers.columns, columns_}});
      queue.launch(*level_, geometry, {even, odd, PlainLevel{4, 0, columns_, columns_}});
      queue.launch(*level_, geometry, {odd, even, PlainLevel{8, 0, columns_, columns_}});
      queue.launch(*level_, geometry, {even, odd, PlainLevel{16, 0, columns_, columns_}});
      queue.launch(*best_, geometry,
                   {odd, key_memory,
                    PlainBest{4 * green_bank.bar, (shear - least) * plain_tree_rows, powers.columns,
                              columns_}});
    }
  }

 private:
  Bench& bench_;
  spectrum::TreeSearch weigher_;
  int columns_;
  Buffer sums_;
  std::shared_ptr<Kernel> level_;
  std::shared_ptr<Kernel> best_;
};

}  // namespace

void race_trees(Bench& bench) {
  const bool on_cpu = bench.spec().is_cpu();
  const int columns = on_cpu ? 1 << 14 : 1 << 20;
  const auto fitting = static_cast<int>(std::min<std::uint64_t>(
      bench.device().free_bytes() / 2 / (sizeof(float) * plain_tree_rows * columns), 64));
  const int coarse_channels =
      std::max(on_cpu ? bench.spec().threads : fitting / (bench.quick() ? 8 : 1), 1);
  TreeWorkload workload(bench, coarse_channels, columns);
  PlainTree plain(bench, columns);
  // As in the command, several threads search at once, each on a queue of its own.
  std::vector<std::unique_ptr<Queue>> queues(
      std::min(coarse_channels, on_cpu ? coarse_channels : 4));
  std::vector<spectrum::TreeSearch> trees;
  for (std::unique_ptr<Queue>& queue : queues) {
    queue = bench.device().make_queue();
    trees.emplace_back(bench.device(), *queue);
  }

  const auto search = [&] {
    bench.queue().finish();
    std::vector<std::future<void>> shares;
    shares.reserve(trees.size());
    for (std::size_t i = 0; i < trees.size(); ++i) {
      shares.push_back(std::async(std::launch::async, [&, i] {
        for (auto channel = static_cast<int>(i); channel < coarse_channels;
             channel += static_cast<int>(trees.size()))
          trees[i].search(trees[i].weigh(workload.powers(channel), green_bank).weighed, green_bank,
                          0, workload.keys(channel));
        queues[i]->finish();
      }));
    }
    for (std::future<void>& share : shares) share.get();
  };
  const auto search_plainly = [&] {
    for (int channel = 0; channel < coarse_channels; ++channel)
      plain.search(workload.powers(channel), workload.keys(channel));
  };
  const std::uint64_t powers = coarse_channels * workload.channel_floats();
  const auto entry = [&](const char* variant, std::function<void()> run) {
    return Case{.subject = {"spectrum.drift",
                            variant,
                            {{"rows", std::int64_t{plain_tree_rows}},
                             {"channels", std::int64_t{coarse_channels} * columns}}},
                .metric = Metric::flops,
                .bytes = powers * sizeof(float),
                // Four levels at each of 54 shears.
                .flops = powers * 4 * 54,
                .poison = [&] { workload.poison(); },
                .body = each_round(std::move(run)),
                .check = [&](std::uint64_t) { return workload.check(); },
                .clock = Clock::host,
                .max_rounds = 4};
  };
  bench.measure({entry("tuned", search), entry("plain", search_plainly)});
}

}  // namespace gpudyno
