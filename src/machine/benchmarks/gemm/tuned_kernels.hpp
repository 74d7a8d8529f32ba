#pragma once

#include <cuda_runtime_api.h>

namespace gpudyno::gemm {

/// c = a × b, or c += a × b, on blocks of larger matrices that are stored by rows.
template <typename Real>
struct TunedTask {
  Real* c;
  const Real* a;
  const Real* b;
  int m;
  int n;
  int k;
  int a_pitch;  ///< The elements from one row to the next.
  int pitch;    ///< The same in b and c.
  bool adding;
};

/// What the choice of a tile depends on.
struct TunedGpu {
  int multiprocessors;
  int shared_bytes;  ///< The most that a block can ask for.
};

cudaError_t launch_tuned(const TunedTask<float>& task, TunedGpu gpu, cudaStream_t stream);
cudaError_t launch_tuned(const TunedTask<double>& task, TunedGpu gpu, cudaStream_t stream);

}  // namespace gpudyno::gemm
