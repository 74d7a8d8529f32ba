// Stands in for the CUDA engine in a build without CUDA.
#include "spectrum/engine.hpp"

namespace gpudyno::spectrum {

std::unique_ptr<Engine> make_cuda_engine(const Setup& /*setup*/, int /*ordinal*/) {
  throw Error(Error::Kind::unavailable,
              "this gpudyno was built without CUDA: install the CUDA toolkit and build it again");
}

}  // namespace gpudyno::spectrum
