// Sizes that the memory kernels and their host code agree on.
#ifndef GPUDYNO_BENCHMARKS_MEMORY_SHAPE_H
#define GPUDYNO_BENCHMARKS_MEMORY_SHAPE_H

// A tile is what one block reads in one step. A block has a power of two of threads, from 16 up.
#define TILE_WORDS 4096U
#define MOST_READ_THREADS 1024U

// The blocks' windows are spread evenly from the first tile to the last.
#define WINDOW_START(block, blocks, tiles, window) \
  ((blocks) > 1 ? (u64)(block) * ((tiles) - (window)) / ((blocks) - 1) : 0)

// The chain has one link in every 128 bytes, so that no cache fetches two links at once. Its order
// is a linear congruential sequence, which visits all of any power of two.
#define LINK_WORDS 32U
#define NEXT_LINK(link, links) (((link) * 1664525U + 1013904223U) & ((links) - 1))

#endif
