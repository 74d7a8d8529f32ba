// Include before Highway. Arrays of vectors need sizes known when compiling, which rules out SVE
// and RVV; the x86 targets left out would cost build time and serve almost no machine.
#pragma once

#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
