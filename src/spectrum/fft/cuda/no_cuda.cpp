// Stands in for the CUDA engine and back end in a build without CUDA.
#include "spectrum/detect/backend.hpp"
#include "spectrum/fft/engine.hpp"

namespace gpudyno::spectrum {
namespace {

[[noreturn]] void refuse_gpu() {
  throw Error(Error::Kind::unavailable,
              "this gpudyno was built without CUDA: install the CUDA toolkit and build it again");
}

}  // namespace

std::unique_ptr<Engine> make_cuda_engine(const Setup& /*setup*/, int /*ordinal*/) { refuse_gpu(); }

std::unique_ptr<Backend> make_cuda_backend(int /*ordinal*/, Stream /*stream*/) { refuse_gpu(); }

}  // namespace gpudyno::spectrum
