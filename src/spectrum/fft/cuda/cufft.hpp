// cuFFT, loaded at run time.
#pragma once

#include <cufft.h>

#include <cstddef>
#include <functional>
#include <string_view>

#include "core/shared_library.hpp"

namespace gpudyno::spectrum::cuda {

struct Cufft {
  SharedLibrary library;
  GPUDYNO_LOADED(cufftCreate);
  GPUDYNO_LOADED(cufftMakePlan1d);
  GPUDYNO_LOADED(cufftSetStream);
  GPUDYNO_LOADED(cufftExecC2C);
  GPUDYNO_LOADED(cufftDestroy);
};

/// The release that suits the current device. Throws an unavailable Error if it is missing.
const Cufft& cufft();
void check_cufft(cufftResult status, std::string_view action);

/// `batch` forward transforms of complex floats, on the current device.
class CufftPlan {
 public:
  /// `configure` may set options on the handle before the plan is made.
  CufftPlan(std::size_t length, std::size_t batch,
            const std::function<void(cufftHandle)>& configure = {});
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  CufftPlan(CufftPlan&&) = delete;
  CufftPlan& operator=(CufftPlan&&) = delete;
  ~CufftPlan();

  void run(float2* from, float2* to, cudaStream_t stream) const;

 private:
  CufftPlan();

  const Cufft* api_ = &cufft();
  cufftHandle handle_ = 0;
};

}  // namespace gpudyno::spectrum::cuda
