// Stands in for this folder in a build without nvcc.
#include "device/cuda/cublas.hpp"
#include "device/cuda/cuda.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

constexpr const char* built_without_cuda = "This gpudyno was built without CUDA.";

}  // namespace

Discovery discover_cuda() {
  return {.problem = Problem{"no-cuda-build", built_without_cuda,
                             "For NVIDIA GPUs, install the CUDA toolkit (under WSL2 the toolkit "
                             "alone, no driver), put nvcc on PATH and build again."}};
}

std::unique_ptr<Device> open_cuda(const Spec& /*spec*/) {
  throw Error(Error::Kind::unavailable, built_without_cuda);
}

std::unique_ptr<Queue> borrow_cuda_stream(const Device& /*device*/, void* /*stream*/) {
  throw Error(Error::Kind::unavailable, built_without_cuda);
}

void finish_all_streams(const Device& /*device*/) {}

bool enable_peer_access(const Device& /*device*/, const Device& /*peer*/) { return false; }

Cublas open_cublas(const Device& /*device*/, const Queue& /*queue*/) {
  throw Error(Error::Kind::unavailable, "this build has no CUDA, and so no cuBLAS");
}

SquareGemm open_cublas_lt(Device& /*device*/, const Queue& /*queue*/, const std::string& /*type*/,
                          int /*n*/) {
  throw Error(Error::Kind::unavailable, built_without_cuda);
}

KernelFootprint footprint_of(const Device& /*device*/, const Kernel& /*kernel*/,
                             int /*block_threads*/) {
  throw Error(Error::Kind::unavailable, built_without_cuda);
}

}  // namespace gpudyno
