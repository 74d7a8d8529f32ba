// Stands in for the CUDA engine and kernels in a build without CUDA.
#include "spectrum/detect/kernels.hpp"
#include "spectrum/fft/engine.hpp"

namespace gpudyno::spectrum {
namespace {

[[noreturn]] void refuse_gpu() {
  throw Error(Error::Kind::unavailable,
              "this gpudyno was built without CUDA: install the CUDA toolkit and build it again");
}

}  // namespace

void require_gpu(int /*ordinal*/) { refuse_gpu(); }

std::unique_ptr<Engine> make_cuda_engine(const Setup& /*setup*/, int /*ordinal*/) { refuse_gpu(); }

std::unique_ptr<SweepKernels> make_cuda_kernels(const Device& /*device*/, Queue& /*queue*/) {
  refuse_gpu();
}

}  // namespace gpudyno::spectrum
