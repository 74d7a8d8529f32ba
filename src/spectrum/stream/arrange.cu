// See StreamContext::arrange.
#include <cstdint>

namespace {

template <typename Sample>
__device__ void spread(const void* from, void* to, unsigned length, unsigned hop, unsigned inputs,
                       unsigned index) {
  const unsigned transform = index / length;
  const unsigned place = index - transform * length;
  const Sample* time = static_cast<const Sample*>(from) + (transform * hop + place) * inputs;
  Sample* first = static_cast<Sample*>(to) + transform * inputs * length + place;
  for (unsigned input = 0; input < inputs; ++input) first[input * length] = time[input];
}

}  // namespace

/// A thread for each time of each transform.
extern "C" __global__ void arrange(const void* from, void* to, unsigned sample_bytes,
                                   unsigned length, unsigned hop, unsigned inputs, unsigned times) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= times) return;
  if (sample_bytes == 2) spread<std::uint16_t>(from, to, length, hop, inputs, index);
  if (sample_bytes == 4) spread<std::uint32_t>(from, to, length, hop, inputs, index);
  if (sample_bytes == 8) spread<std::uint64_t>(from, to, length, hop, inputs, index);
}
