#include "benchmarks/spectrum/card.hpp"

#include "benchmarks/spectrum/kernels.hpp"
#include "device/cuda/cuda_api.hpp"

namespace gpudyno {

void add_tones_on_card(Bench& bench, Span samples, std::size_t length) {
  const CudaScope scope(bench.device());
  launch_add_tones(samples.pointer<float>(), samples.bytes / sizeof(float2),
                   static_cast<unsigned>(length), cuda_stream(bench.queue()));
  check_cuda(cudaGetLastError(), "planting tones");
}

std::vector<double> segment_sums_on_card(Bench& bench, Span floats, std::size_t segment,
                                         bool squared) {
  const CudaScope scope(bench.device());
  const std::size_t segments = floats.bytes / sizeof(float) / segment;
  const Buffer sums = bench.device().allocate(segments * sizeof(double));
  launch_segment_sums(floats.pointer<float>(), sums.span().pointer<double>(), segments, segment,
                      squared, cuda_stream(bench.queue()));
  check_cuda(cudaGetLastError(), "adding up a result");
  return read_back<double>(bench.queue(), sums.span());
}

}  // namespace gpudyno
