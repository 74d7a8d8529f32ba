// Something to verify a kernel against: the file's own CPU function, or a plain matrix product.
#pragma once

#include "tune/problem/starter/launch.hpp"

namespace gpudyno::tune {

struct GuessedReference {
  Guess reference;   ///< Its text is empty if there is none.
  std::string code;  ///< Of a kernel that the source lacks.
};

GuessedReference guess_reference(const KernelSource& source, const GuessedLayout& layout);

}  // namespace gpudyno::tune
