// Every kernel leaves the sum of the 32-bit parts of all that a thread has read.

#define SUM_32(word) (word)
#define SUM_64(word) ((word).x + (word).y)
#define SUM_128(word) ((word).x + (word).y + (word).z + (word).w)

#define GLOBAL_READS(Word, SUM, PLACE)                                            \
  _Pragma("unroll 8") for (u32 turn = 0; turn < turns; ++turn, read += threads) { \
    const Word word = data[PLACE];                                                \
    sum += SUM(word);                                                             \
  }

#define ACCESS_KERNELS(bits, Word)                                                               \
  KERNEL read_global_##bits(GLOBAL u32* RESTRICT sums, GLOBAL const Word* RESTRICT data,         \
                            struct Walk walk, u32 turns) {                                       \
    const u32 threads = (u32)global_threads();                                                   \
    u32 read = first_read(walk, (u32)global_index());                                            \
    u32 sum = 0;                                                                                 \
    if (walk.scatter_mask != 0) {                                                                \
      GLOBAL_READS(Word, SUM_##bits, scattered(read, walk.scatter_mask))                         \
    } else {                                                                                     \
      GLOBAL_READS(Word, SUM_##bits, walk.offset + walk.stride * read)                           \
    }                                                                                            \
    sums[global_index()] = sum;                                                                  \
  }                                                                                              \
                                                                                                 \
  KERNEL read_shared_##bits(GLOBAL u32* sums, u32 rounds, GLOBAL const Word* data, u32 stride) { \
    SHARED Word table[SHARED_WORDS];                                                             \
    for (u32 i = thread_index(); i < SHARED_WORDS; i += block_threads()) table[i] = data[i];     \
    sync_threads();                                                                              \
    u32 sum = 0;                                                                                 \
    _Pragma("unroll 1") for (u32 round = 0; round < rounds; ++round) {                           \
      const u32 start = shared_start(thread_index() % 32, stride, round);                        \
      _Pragma("unroll") for (u32 i = 0; i < SHARED_READS; ++i) {                                 \
        const Word word = table[start + 32 * i];                                                 \
        sum += SUM_##bits(word);                                                                 \
      }                                                                                          \
    }                                                                                            \
    sums[global_index()] = sum;                                                                  \
  }

ACCESS_KERNELS(32, u32)
ACCESS_KERNELS(64, uint2)
ACCESS_KERNELS(128, uint4)

// The reference for read_global reads no memory.
KERNEL expected_sums(GLOBAL u32* sums, u32 seed, u32 parts, struct Walk walk, u32 turns) {
  const u32 first = first_read(walk, (u32)global_index());
  u32 sum = 0;
  for (u32 turn = 0; turn < turns; ++turn) {
    const u64 place = place_of(walk, first + turn * (u32)global_threads());
    for (u32 part = 0; part < parts; ++part) {
      sum += bits_of_float(seeded_float(seed, place * parts + part));
    }
  }
  sums[global_index()] = sum;
}
