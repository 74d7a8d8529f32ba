// What the portable GEMMs and their host code agree on.
#ifndef GPUDYNO_BENCHMARKS_GEMM_SHAPE_H
#define GPUDYNO_BENCHMARKS_GEMM_SHAPE_H

// A block computes a square of this side, with a thread for each element.
#define GEMM_TILE 16U

#endif
