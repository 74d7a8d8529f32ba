// A Stockham transform of length N by N / P threads. Before and after it, thread t holds elements
// t + i * N / P in its P registers. Up to log2(P) radix-2 stages run in registers between two
// exchanges through shared memory.
#pragma once

namespace gpudyno::spectrum::cuda {

__host__ __device__ constexpr int log2_of(int value) {
  return value <= 1 ? 0 : 1 + log2_of(value / 2);
}

/// exp(-2 pi i k / 32) for k from 0 to 7. Unrolled loops turn this into constants.
__device__ __forceinline__ float2 root32(int k) {
  const float cosines[9] = {1.0F,         0.980785280F, 0.923879533F, 0.831469612F, 0.707106781F,
                            0.555570233F, 0.382683432F, 0.195090322F, 0.0F};
  return {cosines[k], -cosines[8 - k]};
}

__device__ __forceinline__ float2 times(float2 a, float2 b) {
  return {fmaf(a.x, b.x, -a.y * b.y), fmaf(a.x, b.y, a.y * b.x)};
}

/// The stages that merge transforms of Half, 2 Half, ... P / 2 registers. Where `Twiddled`, stage s
/// multiplies its constant twiddles by bases[s], which is all that one pass needs to follow
/// another.
template <int P, int Half, bool Twiddled>
__device__ __forceinline__ void run_stages(float2 (&v)[P], const float2* bases) {
  static_assert(P <= 32, "root32 has no finer twiddles");
  if constexpr (Half < P) {
    constexpr int quarter = Half > 1 ? Half / 2 : 1;
    float2 out[P];
#pragma unroll
    for (int e = 0; e < P / 2; ++e) {
      const int k = e % Half;
      const float2 a = v[e];
      float2 b = v[e + P / 2];
      if (k >= quarter) b = {b.y, -b.x};
      float2& sum = out[2 * e - k];
      float2& difference = out[2 * e - k + Half];
      if (!Twiddled && k % quarter == 0) {
        sum = {a.x + b.x, a.y + b.y};
        difference = {a.x - b.x, a.y - b.y};
      } else {
        float2 w = root32(k % quarter * (16 / Half));
        if (Twiddled) w = k % quarter == 0 ? bases[log2_of(Half)] : times(bases[log2_of(Half)], w);
        // Six multiply-adds, where a product, a sum and a difference would be eight operations.
        sum = {fmaf(w.x, b.x, fmaf(-w.y, b.y, a.x)), fmaf(w.x, b.y, fmaf(w.y, b.x, a.y))};
        difference = {fmaf(2.0F, a.x, -sum.x), fmaf(2.0F, a.y, -sum.y)};
      }
    }
#pragma unroll
    for (int i = 0; i < P; ++i) v[i] = out[i];
    run_stages<P, 2 * Half, Twiddled>(v, bases);
  }
}

/// A pass of stages over transforms that are already `Done` long. With a `Stride` above 1 they
/// continue a longer transform, whose first `Stride` bins are interleaved; `twiddles` then starts
/// at this one's bin. One that `Continues` with a stride of 1 has those twiddles side by side.
template <int N, int P, int Done, int Stride = 1, bool Continues = (Stride > 1)>
struct FftPass {
  static constexpr int threads = N / P;
  static constexpr int period = Done < threads ? Done : threads;
  static constexpr int first_half = Done / period;
  static constexpr bool twiddled = Done > 1 || Continues;
  static constexpr bool last = Done * P >= N;

  float2 bases[log2_of(P)];

  __device__ __forceinline__ FftPass(const float2* twiddles, int t) {
    if constexpr (twiddled) {
      const float2* mine = twiddles + t % period * Stride;
#pragma unroll
      for (int s = log2_of(first_half); s < log2_of(P); ++s) bases[s] = mine[period * Stride << s];
    }
  }

  __device__ __forceinline__ void run(float2 (&v)[P]) const {
    run_stages<P, first_half, twiddled>(v, bases);
  }

  // One element of padding after every P keeps both sides of an exchange free of bank conflicts.
  static constexpr int padded_length = N + threads;

  __device__ __forceinline__ static void scatter(const float2 (&v)[P], float2* shared, int t) {
    const int k = t % Done;
    float2* to = shared + (t - k) * (P + 1) + k + k / P;
#pragma unroll
    for (int i = 0; i < P; ++i) to[i * Done + i * Done / P] = v[i];
  }

  __device__ __forceinline__ static void gather(float2 (&v)[P], const float2* shared, int t) {
    const float2* from = shared + t + t / P;
#pragma unroll
    for (int i = 0; i < P; ++i) v[i] = from[i * threads + i * threads / P];
  }
};

template <int Threads>
__device__ __forceinline__ void synchronize() {
  if constexpr (Threads <= 32) {
    __syncwarp();
  } else {
    __syncthreads();
  }
}

/// Runs `pass` and all that follow it. `shared` has FftPass::padded_length elements.
template <int N, int P, int Done>
__device__ __forceinline__ void transform(float2 (&v)[P], const FftPass<N, P, Done>& pass,
                                          const float2* twiddles, float2* shared, int t) {
  pass.run(v);
  if constexpr (!FftPass<N, P, Done>::last) {
    synchronize<N / P>();
    pass.scatter(v, shared, t);
    const FftPass<N, P, Done * P> next(twiddles, t);
    synchronize<N / P>();
    pass.gather(v, shared, t);
    transform(v, next, twiddles, shared, t);
  }
}

}  // namespace gpudyno::spectrum::cuda
