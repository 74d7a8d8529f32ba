#include "machine/benchmarks/gemm/tuned.hpp"

#include "device/cuda/cuda_api.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/gemm/tuned_kernels.hpp"

namespace gpudyno::gemm {
namespace {

template <typename Real>
TunedTask<Real> tuned_task(const Matrices& whole, const Piece& piece) {
  const Matrices part = starting_at(whole, piece);
  const auto narrow = [](std::uint64_t count) { return static_cast<int>(count); };
  return {part.c.pointer<Real>(), part.a.pointer<Real>(), part.b.pointer<Real>(),
          narrow(piece.size.m),   narrow(piece.size.n),   narrow(piece.size.k),
          narrow(whole.shape.k),  narrow(whole.shape.n),  piece.step > 0};
}

}  // namespace

Multiply tuned_multiply(const Device& device, const Queue& queue) {
  const CudaScope scope(device);
  int ordinal = 0;
  TunedGpu gpu{.multiprocessors = device.spec().sms};
  check_cuda(cudaGetDevice(&ordinal), "asking for the GPU");
  check_cuda(
      cudaDeviceGetAttribute(&gpu.shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal),
      "asking for the GPU's shared memory");
  return [ordinal, gpu, stream = cuda_stream(queue)](const Matrices& whole, const Piece& piece) {
    const CudaScope current(ordinal);
    const cudaError_t status = whole.type == Type::f64
                                   ? launch_tuned(tuned_task<double>(whole, piece), gpu, stream)
                                   : launch_tuned(tuned_task<float>(whole, piece), gpu, stream);
    if (status == cudaErrorNotSupported) {
      throw Error(Error::Kind::unsupported, "this GPU has too little shared memory for tuned");
    }
    check_cuda(status, "the tuned GEMM");
  };
}

}  // namespace gpudyno::gemm
