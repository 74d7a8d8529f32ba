#include "device/cuda/gate.hpp"

namespace gpudyno {
namespace {

__device__ unsigned long long nanoseconds() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void gate(GateFlags* flags) {
  constexpr unsigned long long patience = 100'000'000;
  const unsigned long long start = nanoseconds();
  while (flags->opened == 0) {
    if (nanoseconds() - start > patience) {
      flags->timed_out = 1;
      return;
    }
  }
}

}  // namespace

cudaError_t launch_gate(GateFlags* flags, cudaStream_t stream) {
  gate<<<1, 1, 0, stream>>>(flags);
  return cudaGetLastError();
}

}  // namespace gpudyno
