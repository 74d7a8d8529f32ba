#pragma once

#include <memory>
#include <vector>

#include "measure/bench.hpp"

namespace gpudyno {

/// Declares the cases that only read. A read is checked by the sum of every word that it saw.
class TileReader {
 public:
  /// `data` is filled from `seed`; `module` holds memory_program().
  TileReader(Bench& bench, Module& module, Span data, u32 seed);

  /// Reads every byte once a round.
  [[nodiscard]] Case whole_array_case() const;
  /// Reads the first `bytes` again and again, so that they settle in the nearest cache that holds
  /// them all.
  [[nodiscard]] Case working_set_case(std::uint64_t bytes) const;

 private:
  struct Pass {
    u32 tiles;
    u32 windows;
    u32 threads;
    u32 window;      ///< In tiles.
    u32 laps = 1;    ///< Of each block round its window.
    u32 shifts = 1;  ///< The blocks that read each window.

    [[nodiscard]] u32 blocks() const { return windows * shifts; }
  };

  /// Blocks that stay on their units and go round their windows.
  [[nodiscard]] Pass resident_pass(u32 tiles) const;
  [[nodiscard]] Case declare(const std::string& benchmark, Pass pass) const;
  void launch(Pass pass) const;
  [[nodiscard]] Check check(Pass pass) const;

  Bench* bench_;
  std::shared_ptr<Kernel> kernel_;
  Span data_;
  Buffer sums_;
  std::vector<u32> sums_before_;  ///< For each tile and the end, of all the tiles before.
};

}  // namespace gpudyno
