// A build without CUDA finds no card, so nothing calls these.
#include "benchmarks/spectrum/card.hpp"

namespace gpudyno {
namespace {

[[noreturn]] void refuse_spectrum_on_card() {
  throw Error(Error::Kind::unavailable, "this gpudyno was built without CUDA");
}

}  // namespace

void add_tones_on_card(Bench& /*bench*/, Span /*samples*/, std::size_t /*length*/) {
  refuse_spectrum_on_card();
}

std::vector<double> segment_sums_on_card(Bench& /*bench*/, Span /*floats*/, std::size_t /*segment*/,
                                         bool /*squared*/) {
  refuse_spectrum_on_card();
}

void dechirp_on_card(Bench& /*bench*/, Span /*samples*/, std::size_t /*length*/,
                     const spectrum::Drift& /*drift*/, std::size_t /*first_item*/, Span /*out*/) {
  refuse_spectrum_on_card();
}

void fold_plainly_on_card(Bench& /*bench*/, const spectrum::FoldJob& /*job*/, Span /*scratch*/) {
  refuse_spectrum_on_card();
}

SpectrumPipeline cufft_pipeline(Bench& /*bench*/, const SpectrumTask& /*task*/) {
  refuse_spectrum_on_card();
}

SpectrumPipeline cufft_callback_pipeline(Bench& /*bench*/, const SpectrumTask& /*task*/) {
  refuse_spectrum_on_card();
}

SpectrumPipeline cufft_chunked_pipeline(Bench& /*bench*/, const SpectrumTask& /*task*/) {
  refuse_spectrum_on_card();
}

}  // namespace gpudyno
