// A guess at a kernel's arrays and launch, from how its body uses them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tune/compile/signature.hpp"

namespace gpudyno::tune {

/// How the sizes bear on the arrays and the launch.
struct GuessedLayout {
  std::vector<std::string> sizes;    ///< The whole scalars, or "n".
  std::string across;                ///< The size along the launch's x.
  std::string down;                  ///< Along its y. Empty with a single dimension.
  std::string layers;                ///< Along its z, or empty.
  std::string depth;                 ///< Of a matrix product's sums, or empty.
  std::vector<std::string> extents;  ///< For each parameter.
  bool planar = false;               ///< The grid has a y.
  bool square = false;               ///< So has a block.

  [[nodiscard]] std::string elements() const {
    const std::string plane = down.empty() ? across : across + " * " + down;
    return layers.empty() ? plane : plane + " * " + layers;
  }
};

GuessedLayout guess_layout(const Declaration& kernel);

/// "out" if the body only assigns to the array's elements, and "in" if it only reads them.
std::string_view direction_of(std::string_view body, std::string_view name);

}  // namespace gpudyno::tune
