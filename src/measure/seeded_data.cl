// Four neighbouring elements a thread, in one 16-byte store.
KERNEL fill_seeded(GLOBAL float* RESTRICT out, u64 count, u32 seed) {
  const u64 first = 4 * global_index();
  if (first + 4 <= count) {
    const u32 counter = seeded_counter(seed, first);
    ((GLOBAL float4*)out)[global_index()] =
        make_float4((float)seeded_from_counter(counter) * 0x1p-23F,
                    (float)seeded_from_counter(counter + GPUDYNO_SEEDED_STEP) * 0x1p-23F,
                    (float)seeded_from_counter(counter + 2 * GPUDYNO_SEEDED_STEP) * 0x1p-23F,
                    (float)seeded_from_counter(counter + 3 * GPUDYNO_SEEDED_STEP) * 0x1p-23F);
  } else {
    for (u64 i = first; i < count; ++i) out[i] = seeded_float(seed, i);
  }
}

// Each block takes `rows` rows of one element a thread, and each thread leaves a tally.
KERNEL compare_exact(GLOBAL const float* RESTRICT values, u64 count, u32 rows, u32 seed_a,
                     i32 weight_a, u32 seed_b, i32 weight_b,
                     GLOBAL struct ExactTally* RESTRICT tallies) {
  const struct Formula formula = {seed_a, weight_a, seed_b, weight_b};
  struct ExactTally tally = {0, 0, 0};
  u64 i = (u64)block_index() * rows * block_threads() + thread_index();
  for (u32 row = 0; row < rows && i < count; ++row, i += block_threads()) {
    const float ulps = exact_ulps_off(values[i], formula, i);
    tally.sum_of_squares += ulps * ulps;
    if (ulps > tally.max_ulp) {
      tally.max_ulp = ulps;
      tally.worst_index = i;
    }
  }
  tallies[global_index()] = tally;
}
