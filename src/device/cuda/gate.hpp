#pragma once

#include <cuda_runtime_api.h>

namespace gpudyno {

/// Lives in pinned memory, where host and GPU both see it.
struct GateFlags {
  volatile int opened;
  volatile int timed_out;
};

/// Holds the stream until the host sets `opened`, or for 100 ms.
cudaError_t launch_gate(GateFlags* flags, cudaStream_t stream);

}  // namespace gpudyno
