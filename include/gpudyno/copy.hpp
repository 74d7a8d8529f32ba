// Copies between ordinary host memory and a CUDA GPU, near the speed of pinned memory.
// See docs/reference/feeding.md.
#pragma once

#include <cstddef>

#include "gpudyno/error.hpp"

namespace gpudyno {

/// Both start after the work already on `stream` (a cudaStream_t, null for the default stream) and
/// return when the copy is complete. They take any size and alignment, may be called from several
/// threads, and throw Error.
GPUDYNO_API void upload(void* device, const void* host, std::size_t bytes, void* stream = nullptr);
GPUDYNO_API void download(void* host, const void* device, std::size_t bytes,
                          void* stream = nullptr);

}  // namespace gpudyno
