// Four words a thread: compares them with the pass before, if there is one, and writes this pass.
// Threads that find a difference race for `fault`; any of their notes will do.
KERNEL renew_pattern(GLOBAL uint4* RESTRICT words, u64 first, u64 count, u32 pass,
                     GLOBAL u64* RESTRICT fault) {
  if (4 * global_index() >= count) return;
  const u64 index = first + 4 * global_index();
  uint4 four;
  if (pass > 0) {
    four = words[global_index()];
    if (four.x != pattern_word(pass - 1, index)) *fault = index + 1;
    if (four.y != pattern_word(pass - 1, index + 1)) *fault = index + 2;
    if (four.z != pattern_word(pass - 1, index + 2)) *fault = index + 3;
    if (four.w != pattern_word(pass - 1, index + 3)) *fault = index + 4;
  }
  four.x = pattern_word(pass, index);
  four.y = pattern_word(pass, index + 1);
  four.z = pattern_word(pass, index + 2);
  four.w = pattern_word(pass, index + 3);
  words[global_index()] = four;
}
