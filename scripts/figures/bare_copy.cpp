// Prints the bytes per second, up and then down, of a bare cudaMemcpyAsync loop on pinned memory.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "core/seeded.h"

namespace {

constexpr std::size_t bytes = std::size_t{256} << 20;

void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "bare_copy: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

double median_rate(void* to, const void* from, cudaStream_t stream) {
  constexpr int copies = 4;
  std::array<double, 9> rates = {};
  for (double& rate : rates) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < copies; ++i)
      must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    must(cudaStreamSynchronize(stream));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    rate = copies * bytes / time.count();
  }
  std::ranges::sort(rates);
  return rates[rates.size() / 2];
}

}  // namespace

int main() {
  void* host = nullptr;
  void* gpu = nullptr;
  cudaStream_t stream = nullptr;
  must(cudaMallocHost(&host, bytes));
  must(cudaMalloc(&gpu, bytes));
  must(cudaStreamCreate(&stream));
  for (std::size_t i = 0; i < bytes / sizeof(float); ++i) {
    static_cast<float*>(host)[i] = gpudyno::seeded_float(1, i);
  }
  const double up = median_rate(gpu, host, stream);
  std::printf("%g %g\n", up, median_rate(host, gpu, stream));
}
