// power = re² + im², four ways. The grid covers the samples exactly.

KERNEL power_plain(GLOBAL float* RESTRICT power, GLOBAL const float2* RESTRICT samples, u64 count) {
  const float2 z = samples[global_index()];
  power[global_index()] = z.x * z.x + z.y * z.y;
}

KERNEL power_fma(GLOBAL float* RESTRICT power, GLOBAL const float2* RESTRICT samples, u64 count) {
  const float2 z = samples[global_index()];
  power[global_index()] = fma(z.x, z.x, z.y * z.y);
}

// Two 4-byte loads: a pointer to float promises no alignment that would let a compiler join them.
KERNEL power_split(GLOBAL float* RESTRICT power, GLOBAL const float* RESTRICT parts, u64 count) {
  const float re = parts[2 * global_index()];
  const float im = parts[2 * global_index() + 1];
  power[global_index()] = fma(re, re, im * im);
}

// Four samples per thread: two 16-byte loads and one 16-byte store.
KERNEL power_wide(GLOBAL float4* RESTRICT power, GLOBAL const float4* RESTRICT pairs, u64 count) {
  const float4 a = pairs[2 * global_index()];
  const float4 b = pairs[2 * global_index() + 1];
  power[global_index()] = make_float4(fma(a.x, a.x, a.y * a.y), fma(a.z, a.z, a.w * a.w),
                                      fma(b.x, b.x, b.y * b.y), fma(b.z, b.z, b.w * b.w));
}
