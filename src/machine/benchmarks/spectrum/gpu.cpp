#include "machine/benchmarks/spectrum/gpu.hpp"

#include "device/cuda/cuda_api.hpp"
#include "machine/benchmarks/spectrum/kernels.hpp"
#include "spectrum/fft/cuda/transform.hpp"

namespace gpudyno {

void add_tones_on_gpu(Bench& bench, Span samples, std::size_t length) {
  const CudaScope scope(bench.device());
  launch_add_tones(samples.pointer<float>(), samples.bytes / sizeof(float2),
                   static_cast<unsigned>(length), cuda_stream(bench.queue()));
  check_cuda(cudaGetLastError(), "planting tones");
}

std::vector<double> segment_sums_on_gpu(Bench& bench, Span floats, std::size_t segment,
                                        bool squared) {
  const CudaScope scope(bench.device());
  const std::size_t segments = floats.bytes / sizeof(float) / segment;
  const Buffer sums = bench.device().allocate(segments * sizeof(double));
  launch_segment_sums(floats.pointer<float>(), sums.span().pointer<double>(), segments, segment,
                      squared, cuda_stream(bench.queue()));
  check_cuda(cudaGetLastError(), "adding up a result");
  return read_back<double>(bench.queue(), sums.span());
}

void dechirp_on_gpu(Bench& bench, Span samples, std::size_t length, const spectrum::Drift& drift,
                    std::size_t first_item, Span out) {
  const CudaScope scope(bench.device());
  auto source = spectrum::cuda::source_of({spectrum::Format::cf32, false},
                                          samples.pointer<std::byte>(), length);
  source.drift = drift;
  source.skipped = static_cast<unsigned>(first_item);
  source.integrate = 1;
  launch_dechirp(source, out.pointer<float2>(), out.bytes / sizeof(float2),
                 cuda_stream(bench.queue()));
  check_cuda(cudaGetLastError(), "de-chirping");
}

void fold_plainly_on_gpu(Bench& bench, const spectrum::FoldJob& job, Span scratch) {
  const CudaScope scope(bench.device());
  launch_plain_fold(job, scratch.pointer<float>(), cuda_stream(bench.queue()));
  check_cuda(cudaGetLastError(), "folding");
}

}  // namespace gpudyno
