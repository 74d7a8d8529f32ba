#include "device/cuda/cublas.hpp"

#include <library_types.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/format.hpp"
#include "core/units.hpp"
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

struct CublasLtApi {
  using Matmul = int(void*, void*, const void*, const void*, void*, const void*, void*, const void*,
                     const void*, void*, void*, void*, const void*, void*, std::size_t, void*);
  using MakeLayout = int(void**, cudaDataType, std::uint64_t, std::uint64_t, std::int64_t);
  using MakeOperation = int(void**, int, cudaDataType);
  using SetAttribute = int(void*, int, const void*, std::size_t);

  SharedLibrary library;
  int (*create)(void**) = library.get<int(void**)>("cublasLtCreate");
  int (*destroy)(void*) = library.get<int(void*)>("cublasLtDestroy");
  MakeOperation* make_operation = library.get<MakeOperation>("cublasLtMatmulDescCreate");
  int (*free_operation)(void*) = library.get<int(void*)>("cublasLtMatmulDescDestroy");
  SetAttribute* set = library.get<SetAttribute>("cublasLtMatmulDescSetAttribute");
  MakeLayout* make_layout = library.get<MakeLayout>("cublasLtMatrixLayoutCreate");
  int (*free_layout)(void*) = library.get<int(void*)>("cublasLtMatrixLayoutDestroy");
  Matmul* matmul = library.get<Matmul>("cublasLtMatmul");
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

SquareGemm open_cublas_lt(Device& device, const Queue& queue, const std::string& type, int n) {
  static const std::map<std::string, CublasTypes> by_name{{"bf16", {CUDA_R_16BF, CUDA_R_32F, 68}},
                                                          {"f16", {CUDA_R_16F, CUDA_R_32F, 68}},
                                                          {"tf32", {CUDA_R_32F, CUDA_R_32F, 77}},
                                                          {"fp8", {CUDA_R_8F_E4M3, CUDA_R_32F, 68}},
                                                          {"int8", {CUDA_R_8I, CUDA_R_32I, 72}}};
  const CublasTypes types = by_name.at(type);
  const auto& api = loaded_for<CublasLtApi>(CudaLibrary::cublas_lt, device.spec().architecture);
  const CudaScope scope(device);
  const auto made = [](auto make, int (*destroy)(void*), auto... arguments) {
    void* object = nullptr;
    check_cublas(make(&object, arguments...), Error::Kind::unavailable);
    return std::shared_ptr<void>(object, destroy);
  };
  const auto handle = made(api.create, api.destroy);
  const auto operation = made(api.make_operation, api.free_operation, types.compute, types.out);
  const auto in = made(api.make_layout, api.free_layout, types.in, n, n, n);
  const auto out = made(api.make_layout, api.free_layout, types.out, n, n, n);
  // The one arrangement that fp8 and int8 take.
  constexpr int transpose_a = 3;
  constexpr std::int32_t yes = 1;
  check_cublas(api.set(operation.get(), transpose_a, &yes, sizeof yes), Error::Kind::unavailable);
  const auto workspace = std::make_shared<Buffer>(device.allocate(32 * MiB));

  return [=, &device, &api, stream = queue.native()](Span c, Span a, Span b) {
    const std::uint32_t one = types.out == CUDA_R_32I ? 1 : std::bit_cast<std::uint32_t>(1.0F);
    const std::uint32_t zero = 0;
    const CudaScope current(device);
    check_cublas(api.matmul(handle.get(), operation.get(), &one, a.pointer(), in.get(), b.pointer(),
                            in.get(), &zero, c.pointer(), out.get(), c.pointer(), out.get(),
                            nullptr, workspace->span().pointer(), workspace->bytes(), stream),
                 Error::Kind::failure);
  };
}

}  // namespace gpudyno
