#include "gpudyno/copy.hpp"

#include <map>

#include "core/format.hpp"
#include "device/cuda/cuda.hpp"
#include "device/cuda/cuda_api.hpp"
#include "device/staging/staging_ring.hpp"

namespace gpudyno {
namespace {

struct DeviceRing {
  std::unique_ptr<Device> gpu;
  std::unique_ptr<StagingRing> ring;  ///< Null if no memory could be pinned.
};

/// Each direction has its own ring, so that both can be in use at once.
StagingRing* ring_for(int ordinal, cudaMemcpyKind direction) {
  // cudaDeviceReset takes a ring's streams and memory with it, and gives the context a new id.
  static auto* const context_id = cuda_driver().library.get<decltype(cuCtxGetId)>("cuCtxGetId");
  const CudaScope scope(ordinal);
  unsigned long long context = 0;
  check_cuda(context_id(nullptr, &context), "asking for the GPU's context");

  // Never destroyed: at exit the driver may have gone first.
  static auto& stages = *new std::map<std::pair<unsigned long long, cudaMemcpyKind>, DeviceRing>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto [place, added] = stages.try_emplace({context, direction});
  DeviceRing& stage = place->second;
  if (!added) return stage.ring.get();

  std::string address(32, '\0');
  check_cuda(cudaDeviceGetPCIBusId(address.data(), 31, ordinal), "asking for the GPU's address");
  stage.gpu = open_cuda(
      {.id = formatted("cuda:{}", ordinal), .pci_address = address.substr(0, address.find('\0'))});
  try {
    stage.ring = std::make_unique<StagingRing>(*stage.gpu);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::out_of_memory) throw;
  }
  return stage.ring.get();
}

cudaPointerAttributes attributes_of(const void* pointer) {
  cudaPointerAttributes attributes = {};
  check_cuda(cudaPointerGetAttributes(&attributes, pointer), "asking about a pointer");
  return attributes;
}

/// Null where the driver's own copy is the faster one.
StagingRing* ring_if_useful(const void* host, const void* device, std::size_t bytes,
                            cudaMemcpyKind direction) {
  if (bytes < least_staged_bytes || attributes_of(host).type != cudaMemoryTypeUnregistered) {
    return nullptr;
  }
  const cudaPointerAttributes memory = attributes_of(device);
  return memory.type == cudaMemoryTypeDevice ? ring_for(memory.device, direction) : nullptr;
}

void copy_on_stream(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction,
                    cudaStream_t stream) {
  if (bytes == 0) return;
  if (to == nullptr || from == nullptr)
    throw Error(Error::Kind::input, "a copy got a null pointer");
  cuda_driver();  // Names a missing driver, which the runtime calls an old one.
  const bool up = direction == cudaMemcpyHostToDevice;
  StagingRing* ring = ring_if_useful(up ? from : to, up ? to : from, bytes, direction);
  if (ring == nullptr) check_cuda(cudaMemcpyAsync(to, from, bytes, direction, stream), "a copy");
  check_cuda(cudaStreamSynchronize(stream), "the stream's work");
  if (ring == nullptr) return;
  if (up) {
    ring->upload({to, 0, bytes}, from);
  } else {
    ring->download(to, {const_cast<void*>(from), 0, bytes});
  }
}

}  // namespace

void upload(void* device, const void* host, std::size_t bytes, void* stream) {
  copy_on_stream(device, host, bytes, cudaMemcpyHostToDevice, static_cast<cudaStream_t>(stream));
}

void download(void* host, const void* device, std::size_t bytes, void* stream) {
  copy_on_stream(host, device, bytes, cudaMemcpyDeviceToHost, static_cast<cudaStream_t>(stream));
}

}  // namespace gpudyno
