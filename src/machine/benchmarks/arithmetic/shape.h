// Sizes that the arithmetic kernels and their host code agree on.
#ifndef GPUDYNO_BENCHMARKS_ARITHMETIC_SHAPE_H
#define GPUDYNO_BENCHMARKS_ARITHMETIC_SHAPE_H

// Element e of the output is the end of a chain that starts from starts[e % DISTINCT_CHAINS]. Few
// distinct chains keep the reference cheap; a prime count makes neighbours differ.
#define DISTINCT_CHAINS 13U
#define STEPS_A_ROUND 128U

// Independent chains, enough to hide the latency of a multiply-add.
#define CHAINS_A_THREAD 8U
#define CHAINS_A_CPU_BLOCK 192U

#endif
