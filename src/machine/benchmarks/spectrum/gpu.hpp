// The parts of the spectrum group that need CUDA, declared without its headers.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "gpudyno/spectrum.hpp"
#include "measure/bench.hpp"
#include "spectrum/detect/fold_job.hpp"
#include "spectrum/fft/drift.hpp"

namespace gpudyno {

void add_tones_on_gpu(Bench& bench, Span samples, std::size_t length);
/// The sum of each `segment` floats, or of their squares.
std::vector<double> segment_sums_on_gpu(Bench& bench, Span floats, std::size_t segment,
                                        bool squared);

/// Fills `out` with rows of complex floats, each at each rate, from number `first_item` of that
/// sequence on.
void dechirp_on_gpu(Bench& bench, Span samples, std::size_t length, const spectrum::Drift& drift,
                    std::size_t first_item, Span out);
/// The plain way, for one segment: a thread a column, whose profile is a column of `scratch`.
void fold_plainly_on_gpu(Bench& bench, const spectrum::FoldJob& job, Span scratch);

struct SpectrumTask {
  spectrum::Options options;
  spectrum::Input input;
  spectrum::Output output;
};

/// Queues the task once.
using SpectrumPipeline = std::function<void()>;

/// The transform, a power kernel and a peak kernel, each over the whole input.
SpectrumPipeline cufft_pipeline(Bench& bench, const SpectrumTask& task);
/// The transform stores power through a callback; the peak kernel follows if spikes are wanted.
SpectrumPipeline cufft_callback_pipeline(Bench& bench, const SpectrumTask& task);
/// The three steps on chunks that stay in L2, as a graph, on the fastest of 1 to 4 streams.
SpectrumPipeline cufft_chunked_pipeline(Bench& bench, const SpectrumTask& task);

}  // namespace gpudyno
