#include "device/cuda/cublas.hpp"

#include <library_types.h>

#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "device/cuda/cuda_api.hpp"
#include "device/cuda_libraries.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

/// A toolkit may be installed without cuBLAS's headers, so the signatures are spelled out.
struct CublasApi {
  using Gemm = int(void*, int, int, int, int, int, const void*, const void*, cudaDataType, int,
                   const void*, cudaDataType, int, const void*, void*, cudaDataType, int, int, int);

  SharedLibrary library;
  int (*create)(void**) = library.get<int(void**)>("cublasCreate_v2");
  int (*destroy)(void*) = library.get<int(void*)>("cublasDestroy_v2");
  int (*set_stream)(void*, void*) = library.get<int(void*, void*)>("cublasSetStream_v2");
  Gemm* gemm = library.get<Gemm>("cublasGemmEx");
};

struct CublasTypes {
  cudaDataType in;
  cudaDataType out;
  int compute;  ///< cublasComputeType_t
};

/// In the order of CublasGemm::Type.
constexpr std::array<CublasTypes, 5> cublas_types{{{CUDA_R_64F, CUDA_R_64F, 70},
                                                   {CUDA_R_32F, CUDA_R_32F, 68},
                                                   {CUDA_R_32F, CUDA_R_32F, 77},
                                                   {CUDA_R_16F, CUDA_R_32F, 68},
                                                   {CUDA_R_16BF, CUDA_R_32F, 68}}};

void check_cublas(int status, Error::Kind otherwise) {
  constexpr int no_memory = 3;
  constexpr int wrong_architecture = 8;
  constexpr int not_supported = 15;
  if (status == 0) return;
  if (status == no_memory)
    throw Error(Error::Kind::out_of_memory, "cuBLAS found too little memory");
  if (status == wrong_architecture || status == not_supported) {
    throw Error(Error::Kind::unsupported, "cuBLAS cannot do this on this GPU");
  }
  throw Error(otherwise, formatted("cuBLAS failed with status {}", status));
}

}  // namespace

Cublas open_cublas(const Device& device, const Queue& queue) {
  const CublasApi api{load_cuda_library(CudaLibrary::cublas, device.spec().architecture)};
  const CudaScope scope(device);
  void* created = nullptr;
  check_cublas(api.create(&created), Error::Kind::unavailable);
  const std::shared_ptr<void> handle(created, api.destroy);
  check_cublas(api.set_stream(created, queue.native()), Error::Kind::unavailable);

  return [&device, handle, gemm = api.gemm](const CublasGemm& p) {
    const auto multiply = [&](auto one) {
      constexpr int any_algorithm = -1;
      const decltype(one) kept = p.adding ? 1 : 0;
      const int whole_m = std::max(p.m, p.whole_m);
      const int whole_k = std::max(p.k, p.whole_k);
      const CublasTypes types = cublas_types.at(static_cast<std::size_t>(p.type));
      return gemm(handle.get(), p.a_by_rows ? 1 : 0, 0, p.m, p.n, p.k, &one, p.a.pointer(),
                  types.in, p.a_by_rows ? whole_k : whole_m, p.b.pointer(), types.in, whole_k,
                  &kept, p.c.pointer(), types.out, whole_m, types.compute, any_algorithm);
    };
    const CudaScope current(device);
    check_cublas(p.type == CublasGemm::Type::f64 ? multiply(1.0) : multiply(1.0F),
                 Error::Kind::failure);
  };
}

}  // namespace gpudyno
