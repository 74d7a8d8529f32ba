// A build without CUDA finds no GPU, so nothing calls this.
#include "gpudyno/error.hpp"
#include "spectrum/drift/kernels.hpp"

namespace gpudyno::spectrum {

std::unique_ptr<DriftKernels> make_cuda_drift_kernels(const Device& /*device*/, Queue& /*queue*/) {
  throw Error(Error::Kind::unavailable, "this gpudyno was built without CUDA");
}

}  // namespace gpudyno::spectrum
