// A build without CUDA finds no GPU, so nothing calls these.
#include "machine/benchmarks/spectrum/gpu.hpp"

namespace gpudyno {
namespace {

[[noreturn]] void refuse_spectrum_on_gpu() {
  throw Error(Error::Kind::unavailable, "this gpudyno was built without CUDA");
}

}  // namespace

void add_tones_on_gpu(Bench& /*bench*/, Span /*samples*/, std::size_t /*length*/) {
  refuse_spectrum_on_gpu();
}

std::vector<double> segment_sums_on_gpu(Bench& /*bench*/, Span /*floats*/, std::size_t /*segment*/,
                                        bool /*squared*/) {
  refuse_spectrum_on_gpu();
}

void dechirp_on_gpu(Bench& /*bench*/, Span /*samples*/, std::size_t /*length*/,
                    const spectrum::Drift& /*drift*/, std::size_t /*first_item*/, Span /*out*/) {
  refuse_spectrum_on_gpu();
}

void fold_plainly_on_gpu(Bench& /*bench*/, const spectrum::FoldJob& /*job*/, Span /*scratch*/) {
  refuse_spectrum_on_gpu();
}

SpectrumPipeline cufft_pipeline(Bench& /*bench*/, const SpectrumTask& /*task*/) {
  refuse_spectrum_on_gpu();
}

SpectrumPipeline cufft_callback_pipeline(Bench& /*bench*/, const SpectrumTask& /*task*/) {
  refuse_spectrum_on_gpu();
}

SpectrumPipeline cufft_chunked_pipeline(Bench& /*bench*/, const SpectrumTask& /*task*/) {
  refuse_spectrum_on_gpu();
}

}  // namespace gpudyno
