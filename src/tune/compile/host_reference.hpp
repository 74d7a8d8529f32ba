// A reference that is a function among a CUDA file's host code, as in `softmax_cpu(y, x, rows, n)`.
#pragma once

#include <string>
#include <vector>

#include "tune/compile/build.hpp"

namespace gpudyno::tune {

/// Of a shared library whose one entry makes the problem's call.
Recipe host_recipe_for(const TuningProblem& problem, const Sources& sources,
                       Configuration configuration);

class HostReference {
 public:
  explicit HostReference(const Build& build);

  /// Takes the bytes of each operand, with real outputs as f64, and changes the outputs'.
  void call(std::vector<std::string>& operands, const Bindings& bindings) const;

 private:
  using HostEntry = void(void* const* operands, const std::size_t* bytes, const double* bindings);

  HostEntry* entry_;
};

}  // namespace gpudyno::tune
