// A pass of the tree on the CPU. A vector's lanes are neighbouring starts. Sixteen rows are joined
// as four times four, through a stretch of partial sums that stays in the first cache.
#include <algorithm>
#include <array>

#include "spectrum/drift/cpu/steps.hpp"
#include "spectrum/fft/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spectrum/drift/cpu/combine.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::spectrum::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using FloatVector = hn::Vec<Floats>;

constexpr int stretch = 240;
/// The most by which a path of 16 rows moves, rounded up to whole vectors, and one more vector for
/// the partial sums of that.
constexpr int stretch_room = stretch + 32;

using StretchValues = std::array<float, stretch_room>;
using FourRows = std::array<const float*, 4>;

/// Calls `take` with each column and the sums of the four paths from there.
template <typename Take>
HWY_INLINE void join_four(const FourRows& rows, int columns, const Take& take) {
  const Floats d;
  for (int x = 0; x < columns; x += static_cast<int>(hn::Lanes(d))) {
    const auto at = [&](int row, int offset) { return hn::LoadU(d, rows[row] + x + offset); };
    const FloatVector level = hn::Add(at(0, 0), at(1, 0));
    const FloatVector rising = hn::Add(at(0, 0), at(1, 1));
    take(x, hn::Add(level, hn::Add(at(2, 0), at(3, 0))),
         hn::Add(level, hn::Add(at(2, 1), at(3, 1))), hn::Add(rising, hn::Add(at(2, 1), at(3, 2))),
         hn::Add(rising, hn::Add(at(2, 2), at(3, 3))));
  }
}

void store_four(const FourRows& rows, int columns, StretchValues* to) {
  join_four(rows, columns, [&](int x, FloatVector a, FloatVector b, FloatVector c, FloatVector e) {
    const Floats d;
    hn::StoreU(a, d, &to[0][x]);
    hn::StoreU(b, d, &to[1][x]);
    hn::StoreU(c, d, &to[2][x]);
    hn::StoreU(e, d, &to[3][x]);
  });
}

float largest_of_four(const FourRows& rows, int columns) {
  const Floats d;
  FloatVector best = hn::Zero(d);
  join_four(rows, columns, [&](int, FloatVector a, FloatVector b, FloatVector c, FloatVector e) {
    best = hn::Max(best, hn::Max(hn::Max(a, b), hn::Max(c, e)));
  });
  return hn::GetLane(hn::MaxOfLanes(d, best));
}

/// Some starts, at one shear and one path of the input.
struct TreePiece {
  int start;
  int starts;
  int group;
  int path;
  int shear;
};

class Combiner {
 public:
  explicit Combiner(const CombineJob& job) : job_(job) {}

  void run(const TreePiece& piece) {
    if (job_.radix == 4) {
      finish(piece, rows_from(piece, 0), 0);
      return;
    }
    for (int four = 0; four < 4; ++four)
      store_four(rows_from(piece, 4 * four), piece.starts + 4 * four, &partial_[4 * four]);
    for (int move = 0; move < 4; ++move) {
      finish(piece,
             {partial_[move].data(), &partial_[4 + move][move], &partial_[8 + move][2 * move],
              &partial_[12 + move][3 * move]},
             4 * move);
    }
  }

 private:
  FourRows rows_from(const TreePiece& piece, int first_row) {
    static constexpr StretchValues nothing{};
    FourRows rows{};
    for (int i = 0; i < 4; ++i) {
      const int block = piece.group * job_.radix + first_row + i;
      const int first = job_.origin + piece.start + block * (job_.shear + piece.shear) +
                        (first_row + i) * piece.path;
      const int low = std::max(first, 0);
      const int high = std::min(first + piece.starts + stretch_room - stretch, job_.from.columns);
      rows[i] = nothing.data();
      if (block >= job_.blocks() || low >= high) continue;
      const float* row = job_.from.row(block * job_.paths + piece.path);
      if (high - low == piece.starts + stretch_room - stretch) {
        rows[i] = row + first;
        continue;
      }
      edges_[i].fill(0);
      std::copy(row + low, row + high, &edges_[i][low - first]);
      rows[i] = edges_[i].data();
    }
    return rows;
  }

  void finish(const TreePiece& piece, const FourRows& rows, int first_move) {
    const bool last = job_.to.values == nullptr;
    if (last && !(largest_of_four(rows, piece.starts) > job_.bar)) return;
    store_four(rows, piece.starts, sums_.data());
    for (int i = 0; i < 4; ++i) {
      if (!last) {
        const int row = (piece.group * job_.paths + piece.path) * job_.radix + first_move + i;
        std::copy_n(sums_[i].data(), piece.starts, job_.to.row(row) + piece.start);
        continue;
      }
      for (int x = 0; x < piece.starts; ++x) {
        if (!(sums_[i][x] > job_.bar)) continue;
        PathKey& best = job_.keys[job_.column_of(piece.start + x) / starts_in_group];
        best = std::max(
            best, job_.key(sums_[i][x], piece.start + x, piece.shear, piece.path, first_move + i));
      }
    }
  }

  const CombineJob& job_;
  alignas(64) std::array<StretchValues, 16> partial_{};
  std::array<StretchValues, 4> sums_{};
  std::array<StretchValues, 4> edges_{};
};

void combine_stretches(const CombineJob& job) {
  Combiner combiner(job);
  for (int group = 0; group * job.radix < job.blocks(); ++group) {
    for (int path = 0; path < job.paths; ++path) {
      for (int start = 0; start < job.starts; start += stretch) {
        for (int shear = 0; shear < job.shears; ++shear)
          combiner.run({start, std::min(stretch, job.starts - start), group, path, shear});
      }
    }
  }
}

}  // namespace
}  // namespace gpudyno::spectrum::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno::spectrum::cpu {

HWY_EXPORT(combine_stretches);

void combine(const CombineJob& job) { HWY_DYNAMIC_DISPATCH(combine_stretches)(job); }

}  // namespace gpudyno::spectrum::cpu
#endif
