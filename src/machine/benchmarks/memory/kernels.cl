// Streams: one 16-byte element a thread, and the grid covers the arrays exactly.

KERNEL stream_copy(GLOBAL float4* RESTRICT out, GLOBAL const float4* RESTRICT a,
                   GLOBAL const float4* RESTRICT b, float scalar, u64 count) {
  out[global_index()] = a[global_index()];
}

KERNEL stream_scale(GLOBAL float4* RESTRICT out, GLOBAL const float4* RESTRICT a,
                    GLOBAL const float4* RESTRICT b, float scalar, u64 count) {
  const float4 x = a[global_index()];
  out[global_index()] = make_float4(scalar * x.x, scalar * x.y, scalar * x.z, scalar * x.w);
}

KERNEL stream_add(GLOBAL float4* RESTRICT out, GLOBAL const float4* RESTRICT a,
                  GLOBAL const float4* RESTRICT b, float scalar, u64 count) {
  const float4 x = a[global_index()];
  const float4 y = b[global_index()];
  out[global_index()] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}

KERNEL stream_triad(GLOBAL float4* RESTRICT out, GLOBAL const float4* RESTRICT a,
                    GLOBAL const float4* RESTRICT b, float scalar, u64 count) {
  const float4 x = a[global_index()];
  const float4 y = b[global_index()];
  out[global_index()] = make_float4(fma(scalar, x.x, y.x), fma(scalar, x.y, y.y),
                                    fma(scalar, x.z, y.z), fma(scalar, x.w, y.w));
}

// Each block adds up the words of `steps` tiles, going round and round one of the `windows`.
KERNEL read_tiles(GLOBAL const uint4* RESTRICT data, u32 tiles, u32 window, u32 steps,
                  GLOBAL u32* RESTRICT sums, u32 windows) {
  const u32 tile_loads = TILE_WORDS / 4;
  data += (u64)WINDOW_START(block_index() % windows, windows, tiles, window) * tile_loads;
  const u32 loads = steps * (tile_loads / block_threads());
  u32 at = thread_index();
  u32 sum = 0;
#pragma unroll 4
  for (u32 load = 0; load < loads; ++load) {
    const uint4 words = data[at];
    sum += words.x + words.y + words.z + words.w;
    at += block_threads();
    if (at >= window * tile_loads) at = thread_index();
  }

  SHARED u32 partial[MOST_READ_THREADS];
  partial[thread_index()] = sum;
  sync_threads();
  if (thread_index() < 16) {
    for (u32 i = 16; i < block_threads(); i += 16) sum += partial[thread_index() + i];
    partial[thread_index()] = sum;
  }
  sync_threads();
  if (thread_index() == 0) {
    for (u32 i = 1; i < 16; ++i) sum += partial[i];
    sums[block_index()] = sum;
  }
}

// The reference for read_tiles: each tile's sum, from the seed and not from memory.
KERNEL seeded_tile_sums(GLOBAL u32* RESTRICT sums, u32 tiles, u32 seed) {
  const u64 tile = global_index();
  if (tile >= tiles) return;
  u32 sum = 0;
  for (u32 i = 0; i < TILE_WORDS; ++i)
    sum += bits_of_float(seeded_float(seed, tile * TILE_WORDS + i));
  sums[tile] = sum;
}

KERNEL link_chain(GLOBAL u32* RESTRICT chain, u32 links) {
  const u32 link = (u32)global_index();
  if (link < links) chain[link * LINK_WORDS] = NEXT_LINK(link, links) * LINK_WORDS;
}

// Goes on from where the last launch stopped: starting afresh would find its path in the cache.
KERNEL follow_chain(GLOBAL const u32* RESTRICT chain, u32 steps, GLOBAL u32* RESTRICT position) {
  u32 word = *position;
  for (u32 step = 0; step < steps; ++step) word = chain[word];
  *position = word;
}
