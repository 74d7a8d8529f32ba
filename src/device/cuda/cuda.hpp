// The CUDA back end, without CUDA's headers. Code that calls CUDA itself uses cuda_api.hpp.
#pragma once

#include <memory>

#include "device/devices.hpp"

namespace gpudyno {

Discovery discover_cuda();

/// Works on the device's primary context and leaves the caller's current device as it was.
std::unique_ptr<Device> open_cuda(const Spec& spec);

/// A Queue on the caller's cudaStream_t, which it does not own.
std::unique_ptr<Queue> borrow_cuda_stream(const Device& device, void* stream);

/// Waits for the work of every stream in the process.
void finish_all_streams(const Device& device);

/// Lets `device` reach the memory of `peer` directly, if the hardware allows. Queue::copy between
/// the two works either way, through host memory if it must.
bool enable_peer_access(const Device& device, const Device& peer);

/// What one thread of a kernel takes, and the share of an SM that blocks of it fill.
struct KernelFootprint {
  int registers = 0;
  int local_bytes = 0;
  double occupancy = 0;
};
KernelFootprint footprint_of(const Device& device, const Kernel& kernel, int block_threads);

}  // namespace gpudyno
