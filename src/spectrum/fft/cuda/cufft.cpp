#include "spectrum/fft/cuda/cufft.hpp"

#include "core/format.hpp"
#include "device/cuda/cuda_api.hpp"
#include "device/cuda_libraries.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum::cuda {

const Cufft& cufft() {
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "asking for the current device");
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, ordinal), "describing the GPU");
    return value;
  };
  const std::string architecture =
      formatted("sm_{}{}", attribute(cudaDevAttrComputeCapabilityMajor),
                attribute(cudaDevAttrComputeCapabilityMinor));
  return loaded_for<Cufft>(CudaLibrary::cufft, architecture);
}

void check_cufft(cufftResult status, std::string_view action) {
  if (status == CUFFT_SUCCESS) return;
  if (status == CUFFT_ALLOC_FAILED) {
    throw Error(Error::Kind::out_of_memory, formatted("{} failed: the GPU is full", action));
  }
  throw Error(Error::Kind::failure,
              formatted("{} failed with cuFFT error {}", action, static_cast<int>(status)));
}

CufftPlan::CufftPlan() { check_cufft(api_->cufftCreate(&handle_), "starting cuFFT"); }

// Delegating makes the destructor run if planning throws.
CufftPlan::CufftPlan(std::size_t length, std::size_t batch,
                     const std::function<void(cufftHandle)>& configure)
    : CufftPlan() {
  if (configure) configure(handle_);
  std::size_t work_bytes = 0;
  check_cufft(api_->cufftMakePlan1d(handle_, static_cast<int>(length), CUFFT_C2C,
                                    static_cast<int>(batch), &work_bytes),
              "planning a transform");
}

CufftPlan::~CufftPlan() { api_->cufftDestroy(handle_); }

void CufftPlan::run(float2* from, float2* to, cudaStream_t stream) const {
  check_cufft(api_->cufftSetStream(handle_, stream), "choosing a stream");
  check_cufft(api_->cufftExecC2C(handle_, from, to, CUFFT_FORWARD), "a transform");
}

}  // namespace gpudyno::spectrum::cuda
