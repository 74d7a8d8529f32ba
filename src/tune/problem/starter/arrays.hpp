// What a kernel's body does with one of its arrays.
#pragma once

#include <string>
#include <vector>

#include "tune/compile/signature.hpp"

namespace gpudyno::tune {

struct ArrayUse {
  bool read = false;
  bool written = false;
  bool read_first = false;  ///< Before any statement that writes it has ended.
  bool atomic = false;
  bool escapes = false;  ///< Into a function whose body is not known.
  /// Its subscripts and offsets, each followed by the definitions of the variables in it.
  std::string indices;

  /// Whether it seems to read only what it has itself written.
  [[nodiscard]] bool is_read_back() const { return read && direction() == "out"; }
  [[nodiscard]] std::string_view direction() const {
    if (escapes || atomic || (read_first && written)) return "inout";
    return written ? "out" : "in";
  }
};

/// Follows it through other pointers, and into the `functions` that it is passed to.
ArrayUse use_of(std::string_view body, std::string_view name,
                const std::vector<Declaration>& functions, int depth = 0);

/// Those of `sizes` that its indices are multiplied by.
std::vector<std::string> strides_in(const ArrayUse& use, const std::vector<std::string>& sizes);
/// Those of `sizes` that the body holds a variable of its indices below.
std::vector<std::string> bounds_in(const ArrayUse& use, std::string_view body,
                                   const std::vector<std::string>& sizes);

}  // namespace gpudyno::tune
