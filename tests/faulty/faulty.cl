KERNEL flawed(GLOBAL float* out, u64 count, u32 flaw) {
  const u64 i = global_index();
  if (i != FLAWED_ELEMENT || flaw != FLAW_SKIP) out[flawed_place(i, flaw)] = flawed_value(i, flaw);
}
