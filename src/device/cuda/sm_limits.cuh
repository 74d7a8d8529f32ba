// What one SM holds on the architecture that is being compiled. ptxas warns of launch bounds that
// ask for more.
#pragma once

namespace gpudyno {

struct SmLimits {
  int threads;
  int blocks;
};

/// From the table of compute capabilities in CUDA's programming guide.
constexpr SmLimits sm_limits(int architecture) {
  if (architecture == 750) return {1024, 16};
  if (architecture > 800 && architecture < 890) return {1536, 16};
  if (architecture == 890 || architecture == 1010 || architecture >= 1100) return {1536, 24};
  return {2048, 32};
}

/// For __launch_bounds__: `wanted` blocks of `threads`, or as many as an SM holds.
constexpr int resident_blocks(int threads, int wanted) {
#ifdef __CUDA_ARCH__
  constexpr SmLimits sm = sm_limits(__CUDA_ARCH__);
#else
  constexpr SmLimits sm = sm_limits(0);
#endif
  const int most = sm.threads / threads < sm.blocks ? sm.threads / threads : sm.blocks;
  return wanted < most ? wanted : most;
}

}  // namespace gpudyno
