// Which names in a kernel's source could be tuned.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tune/compile/signature.hpp"

namespace gpudyno::tune {

/// Names, each with its usual value.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// The macros that are whole numbers: those right below their own `#ifndef`, or the others.
Settings numeric_macros(const std::string& code, bool overridable);

/// Names in capitals that the kernel uses and that nothing in the code defines.
void add_undefined_macros(Settings& macros, const std::string& code, const Declaration& kernel);

/// The macro that holds a block's threads along x, and if `square` that along y, which may be the
/// same. One is added if there is none.
std::vector<std::string> block_macros(Settings& macros, bool square);

}  // namespace gpudyno::tune
