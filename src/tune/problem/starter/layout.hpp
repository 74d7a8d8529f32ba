// A guess at a kernel's arrays and their sizes, from how its body uses them.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tune/problem/starter/arrays.hpp"

namespace gpudyno::tune {

/// Part of a problem file.
struct Guess {
  std::string text;
  std::string doubt;  ///< What could not be worked out, or empty.
};

struct GuessedGemm {
  std::string m;
  std::string n;
  std::string k;
  std::array<std::size_t, 3> matrices = {};  ///< A, B and C, among the parameters.
  std::array<bool, 3> by_columns = {};
};

/// How the sizes bear on the arrays and the launch.
struct GuessedLayout {
  std::vector<std::string> sizes;  ///< The whole scalars, or "n".
  std::string across;              ///< The size along the launch's x.
  std::string down;                ///< Along its y. Empty with a single dimension.
  std::string layers;              ///< Along its z, or empty.
  std::string rows;                ///< The one size of several that is no stride, or empty.
  bool planar = false;             ///< The grid has a y.
  bool square = false;             ///< So has a block.
  std::size_t most_dimensions = 1;
  std::optional<GuessedGemm> gemm;
  std::map<std::string, std::string> derived;  ///< Whole scalars that equal a size.
  // For each parameter.
  std::vector<ArrayUse> uses;
  std::vector<Guess> extents;

  [[nodiscard]] std::string elements() const {
    const std::string plane = down.empty() ? across : across + " * " + down;
    return layers.empty() ? plane : plane + " * " + layers;
  }
};

/// `no_size` names a whole scalar that shapes no array.
GuessedLayout guess_layout(const Declaration& kernel, const std::vector<Declaration>& functions,
                           const std::string& no_size);

}  // namespace gpudyno::tune
