// Whole numbers of twelve bits, so that a sum over 4096 ranks is exact in any order.
DEVICE_INLINE i32 contribution(u32 rank, u64 index) { return seeded_integer(rank, index) >> 12; }

KERNEL fill_contribution(GLOBAL float* sent, u64 count, u32 rank) {
  if (global_index() < count) sent[global_index()] = (float)contribution(rank, global_index());
}

// With a `chunk` of 0 the answer is the sum over all ranks. Otherwise it holds so many numbers of
// each rank in turn, from that rank's `first` on. Threads that find a difference race for `fault`.
KERNEL check_collective(GLOBAL const float* received, u64 count, u32 ranks, u64 chunk, u64 first,
                        GLOBAL u64* fault) {
  const u64 i = global_index();
  if (i >= count) return;
  i32 right = chunk == 0 ? 0 : contribution((u32)(i / chunk), first + i % chunk);
  for (u32 rank = 0; chunk == 0 && rank < ranks; ++rank) right += contribution(rank, i);
  if (received[i] != (float)right) *fault = i + 1;
}
