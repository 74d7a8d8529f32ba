// Probes keep their references cheap by giving many threads the same few inputs.
#pragma once

#include <functional>
#include <vector>

#include "measure/bench.hpp"

namespace gpudyno {

/// A case whose kernel takes (ends, rounds), loops `rounds` times and leaves a word a thread.
struct ChainProbe {
  Subject subject;
  std::shared_ptr<Kernel> kernel;
  Geometry geometry;
  std::vector<Argument> more_arguments;
  u64 operations = 0;  ///< Of one thread in one round.
  /// The words of the first threads, which the other threads repeat.
  std::function<std::vector<u32>(u64 rounds)> expected;
};

/// `ends` has room for a word from every thread.
Case chain_case(Bench& bench, Span ends, ChainProbe probe);

/// Right if `words` are `pattern` again and again.
Check check_repeats(const std::vector<u32>& words, const std::vector<u32>& pattern);

/// Steps of x ← x² + c, fused. Near c = -1.9 it is chaotic, so one wrong step changes the end.
float chaotic_steps(float x, float c, u64 steps);

/// Blocks of 256 threads, in whole waves whether a unit holds 1, 2, 3, 4, 6 or 8 at once.
inline Geometry whole_waves(const Spec& spec) {
  return Geometry::linear(std::size_t{24} * spec.sms, 256);
}

inline u64 threads_of(const Geometry& geometry) { return geometry.blocks[0] * geometry.threads[0]; }

inline Buffer word_a_thread(Bench& bench, const Geometry& geometry) {
  return bench.device().allocate(threads_of(geometry) * sizeof(u32));
}

}  // namespace gpudyno
