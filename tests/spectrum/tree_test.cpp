#include "spectrum/drift/tree.hpp"

#include <random>

#include "core/format.hpp"
#include "spectrum/drift/signal.hpp"
#include "support/devices.hpp"

namespace gpudyno::spectrum {
namespace {

/// By the definition: a path is two over half the rows, the second starting half its move on.
int offset_in_tree(int row, int rows, int move) {
  if (rows == 1) return 0;
  return offset_in_tree(row % (rows / 2), rows / 2, move / 2) +
         (row >= rows / 2 ? (move + 1) / 2 : 0);
}

/// Of the paths one column wide from 32 starts, with slopes strictly inside the shape's.
double best_narrow_sum(const Plane& plane, const TreeShape& shape, int first) {
  const int padded = shape.padded_rows();
  double best = 0;
  std::vector<int> offsets(plane.rows);
  for (auto shear = static_cast<int>(std::floor(shape.least_slope)); shear < shape.most_slope;
       ++shear) {
    for (int move = 0; move < padded; ++move) {
      const double slope = shear + move / (padded - 1.0);
      if (slope < shape.least_slope || slope > shape.most_slope) continue;
      for (int row = 0; row < plane.rows; ++row)
        offsets[row] = shear * row + offset_in_tree(row, padded, move);
      for (int start = first; start < first + starts_in_group; ++start) {
        double sum = 0;
        for (int row = 0; row < plane.rows; ++row)
          sum += plane.holds(start + offsets[row]) ? plane.row(row)[start + offsets[row]] : 0;
        best = std::max(best, sum);
      }
    }
  }
  return best;
}

class Trees : public OnEachDevice {
 protected:
  struct Searched {
    std::vector<float> weighed;
    std::vector<PathKey> keys;
  };

  static std::vector<float> noise(int rows, int columns, double terms) {
    std::mt19937 random(rows);
    std::gamma_distribution<float> gamma(terms);
    std::vector<float> powers(static_cast<std::size_t>(rows) * columns);
    for (float& power : powers) power = gamma(random);
    return powers;
  }

  Searched search(const std::vector<float>& powers, const TreeShape& shape, int first, int groups) {
    const std::size_t columns = powers.size() / shape.rows;
    const Buffer memory = device->allocate(powers.size() * sizeof(float));
    const Buffer keys = device->allocate(groups * sizeof(PathKey));
    queue->upload(memory.span(), powers.data());
    TreeSearch tree(*device, *queue);
    const Plane weighed =
        tree.weigh({memory.span().pointer<float>(), columns, shape.rows, static_cast<int>(columns)},
                   shape)
            .weighed;
    tree.search(weighed, shape, first,
                {keys.span().pointer<PathKey>(), static_cast<std::size_t>(groups)});
    return {read_back<float>(*queue, {weighed.values, 0, memory.bytes()}),
            read_back<PathKey>(*queue, keys.span())};
  }
};

TEST_P(Trees, EachGroupKeepsItsBestPath) {
  for (const auto& [rows, least, most] :
       std::vector<std::tuple<int, double, double>>{{2, -3, 3},
                                                    {3, 0, 0},
                                                    {5, -9.5, 9.5},
                                                    {16, -26.2, 26.2},
                                                    {17, -2.5, 2.5},
                                                    {70, 1, 3},
                                                    {300, -0.3, 0.3},
                                                    {1100, 0.99, 1}}) {
    SCOPED_TRACE(formatted("{} rows", rows));
    constexpr int columns = 700;
    constexpr int first = -64;
    const TreeShape shape{rows, least, most, rows < 100, 6, 4, 0.5};
    Searched found = search(noise(rows, columns, 4), shape, first, 23);
    const Plane weighed{found.weighed.data(), columns, rows, columns};
    for (const int group : {1, 2, 9, 22}) {
      const double narrow = best_narrow_sum(weighed, shape, first + group * starts_in_group);
      if (found.keys[group] == 0) {
        EXPECT_LE(narrow, 0.501 * std::sqrt(rows));
        continue;
      }
      const TreePath path(shape, found.keys[group], first + group * starts_in_group);
      EXPECT_GE(path.sum, narrow - 1e-3);
      EXPECT_NEAR(path.level(weighed) * std::sqrt(rows), path.sum, 1e-2);
      EXPECT_LE(std::abs(path.column(rows - 1) - path.start), shape.reach());
    }
  }
}

TEST_P(Trees, ASmearedLineIsFoundByAWidenedPath) {
  constexpr int columns = 4096;
  for (const int slope : {-24, -11, 3, 6, 20}) {
    std::vector<float> powers = noise(16, columns, 100);
    const int width = std::abs(slope);
    for (int row = 0; row < 16; ++row) {
      for (int i = 0; i < width; ++i)
        powers[row * columns + 2000 + slope * row + i] += 10 * 4 / std::sqrt(width);
    }
    const TreeShape shape{16, -26.2, 26.2, true, 8, 100, 6};
    const std::vector<PathKey> keys = search(powers, shape, 0, columns / starts_in_group).keys;
    const auto best = std::ranges::max_element(keys);
    const TreePath path(shape, *best, static_cast<int>(best - keys.begin()) * starts_in_group);
    EXPECT_GT(path.sum / 4, 0.65 * 16) << slope;
    EXPECT_NEAR(path.column(15) - path.column(0), 15 * slope, width) << slope;
  }
}

TEST_P(Trees, WeighedNoiseIsStandardBesideACarrierADropoutAndANan) {
  constexpr int columns = 8000;
  for (const double terms : {1, 100}) {
    std::vector<float> powers = noise(8, columns, terms);
    for (std::size_t i = 0; i < powers.size(); ++i)
      powers[i] *= 1e9F * (1 + static_cast<float>(i % columns) / 2000);
    for (int row = 0; row < 8; ++row) powers[row * columns + 1000] = 1e18;
    std::fill_n(&powers[7 * columns], columns, 0);
    powers[5000] = NAN;
    const std::vector<float> weighed = search(powers, {.rows = 8, .terms = terms}, 0, 1).weighed;
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < 7 * columns; ++i) {
      sum += i % columns == 1000 ? 0 : weighed[i];
      squares += i % columns == 1000 ? 0 : weighed[i] * weighed[i];
    }
    EXPECT_NEAR(sum / (7 * columns), 0, 0.02);
    EXPECT_NEAR(squares / (7 * columns), 1, 0.08);
    EXPECT_GT(weighed[1000], 1e6);
    EXPECT_EQ(weighed[5000], 0);
    EXPECT_EQ(weighed[7 * columns + 100], 0);
  }
}

INSTANTIATE_TEST_SUITE_P(On, Trees, testing::Values("cpu", "cuda"),
                         [](const auto& test) { return test.param; });

TEST(JoinedPieces, FollowOneAnotherOrLieOnOneLine) {
  const DriftSignal early{1000, 0, 0.5, 20, 100, 3};
  const DriftSignal later{1051, 100, 0.5, 15, 100, 3};
  const DriftSignal again{1001, 0, 0.49, 12, 100, 3};
  const DriftSignal crossing{1040, 0, -0.5, 11, 200, 3};
  const DriftSignal parallel{1100, 100, 0.5, 10, 100, 3};
  const std::vector<DriftSignal> joined =
      join_pieces({again, later, crossing, early, parallel}, 3, 10);
  ASSERT_EQ(joined.size(), 3);
  EXPECT_DOUBLE_EQ(joined[0].snr, 25);
  EXPECT_DOUBLE_EQ(joined[0].duration_s, 200);
  EXPECT_DOUBLE_EQ(joined[0].frequency_hz, 1000);
}

}  // namespace
}  // namespace gpudyno::spectrum
