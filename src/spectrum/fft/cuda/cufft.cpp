#include "spectrum/fft/cuda/cufft.hpp"

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum::cuda {

const Cufft& cufft() {
  static const Cufft functions;
  return functions;
}

void check_cufft(cufftResult status, std::string_view action) {
  if (status == CUFFT_SUCCESS) return;
  if (status == CUFFT_ALLOC_FAILED) {
    throw Error(Error::Kind::out_of_memory, formatted("{} failed: the GPU is full", action));
  }
  throw Error(Error::Kind::failure,
              formatted("{} failed with cuFFT error {}", action, static_cast<int>(status)));
}

CufftPlan::CufftPlan() { check_cufft(cufft().cufftCreate(&handle_), "starting cuFFT"); }

// Delegating makes the destructor run if planning throws.
CufftPlan::CufftPlan(std::size_t length, std::size_t batch,
                     const std::function<void(cufftHandle)>& configure)
    : CufftPlan() {
  if (configure) configure(handle_);
  std::size_t work_bytes = 0;
  check_cufft(cufft().cufftMakePlan1d(handle_, static_cast<int>(length), CUFFT_C2C,
                                      static_cast<int>(batch), &work_bytes),
              "planning a transform");
}

CufftPlan::~CufftPlan() { cufft().cufftDestroy(handle_); }

void CufftPlan::run(float2* from, float2* to, cudaStream_t stream) const {
  check_cufft(cufft().cufftSetStream(handle_, stream), "choosing a stream");
  check_cufft(cufft().cufftExecC2C(handle_, from, to, CUFFT_FORWARD), "a transform");
}

}  // namespace gpudyno::spectrum::cuda
