// The usual ways to the same rows, built on cuFFT.
#include <algorithm>
#include <bit>
#include <limits>
#include <memory>

#include "core/units.hpp"
#include "device/cuda/linked_kernels.hpp"
#include "embedded/store_power.hpp"
#include "machine/benchmarks/spectrum/gpu.hpp"
#include "machine/benchmarks/spectrum/kernels.hpp"
#include "spectrum/fft/cuda/cufft.hpp"

namespace gpudyno {
namespace {

using spectrum::cuda::CufftPlan;

void set_power_callback(cufftHandle plan, void* power) {
  // Declared here because older headers lack it. CUDA 12 exports it under the second name.
  using SetCallback = cufftResult(cufftHandle, const char*, const void*, std::size_t, int, void**);
  constexpr int store_complex = 4;
  const SharedLibrary& library = spectrum::cuda::cufft().library;
  auto* set = library.find<SetCallback>("__cufftXtSetJITCallback_12_7");
  if (set == nullptr) set = library.get<SetCallback>("cufftXtSetJITCallback");
  const std::string_view code = embedded::store_power();
  spectrum::cuda::check_cufft(
      set(plan, "store_power", code.data(), code.size(), store_complex, &power),
      "setting a callback");
}

enum class PowerStep : std::uint8_t { kernel, callback };

/// Takes `chunk` samples at a time through the three steps.
class CufftSteps {
 public:
  CufftSteps(const SpectrumTask& task, std::size_t chunk, PowerStep power_step)
      : task_(task),
        chunk_(chunk),
        power_step_(power_step),
        values_(chunk),
        scratch_power_(task.output.spectra.empty() ? chunk : 0),
        tile_leaders_(chunk / peak_tile),
        tile_sums_(chunk / peak_tile),
        plan_(task.options.length, chunk / task.options.length, [this](cufftHandle plan) {
          if (power_step_ == PowerStep::callback) set_power_callback(plan, power(0));
        }) {}

  void run(std::size_t first, cudaStream_t stream) const {
    // cuFFT leaves the input of a complex transform as it is, but does not say so in its types.
    auto* samples = static_cast<float2*>(const_cast<void*>(task_.input.samples));
    plan_.run(samples + first, values_.data(), stream);
    if (power_step_ == PowerStep::kernel)
      launch_power(values_.data(), power(first), chunk_, stream);
    if (!task_.output.spikes.empty()) {
      launch_peaks(power(first), chunk_,
                   {.length = static_cast<unsigned>(task_.options.length),
                    .spikes = &task_.output.spikes[first / task_.options.length],
                    .slots = 1,
                    .threshold = static_cast<float>(task_.options.threshold.value_or(0)),
                    .tile_leaders = tile_leaders_.data(),
                    .tile_sums = tile_sums_.data()},
                   stream);
    }
    check_cuda(cudaGetLastError(), "launching a kernel after cuFFT");
  }

 private:
  [[nodiscard]] float* power(std::size_t first) const {
    return task_.output.spectra.empty() ? scratch_power_.data() : &task_.output.spectra[first];
  }

  SpectrumTask task_;
  std::size_t chunk_;
  PowerStep power_step_;
  GpuArray<float2> values_;
  GpuArray<float> scratch_power_;
  GpuArray<spectrum::cuda::BinKey> tile_leaders_;
  GpuArray<float> tile_sums_;
  CufftPlan plan_;
};

SpectrumPipeline whole_input_pipeline(Bench& bench, const SpectrumTask& task,
                                      PowerStep power_step) {
  const CudaScope scope(bench.device());
  return [&bench, steps = std::make_shared<CufftSteps>(task, task.input.count, power_step)] {
    const CudaScope running(bench.device());
    steps->run(0, cuda_stream(bench.queue()));
  };
}

/// A graph, so that hundreds of small launches cost the host nothing.
class ChunkedGraph {
 public:
  ChunkedGraph(Bench& bench, const SpectrumTask& task, std::size_t streams) {
    constexpr std::size_t bytes_in_flight = sizeof(float2) + sizeof(float);
    const std::size_t cache = bench.spec().last_cache_bytes.value_or(4 * MiB);
    const std::size_t chunk =
        std::clamp(std::bit_floor(cache / 2 / bytes_in_flight / streams),
                   std::max<std::size_t>(task.options.length, peak_tile), task.input.count);
    cudaGraph_t empty = nullptr;
    check_cuda(cudaGraphCreate(&empty, 0), "creating a graph");
    graph_ = {empty, cudaGraphDestroy};
    const auto queue = bench.device().make_queue();
    for (std::size_t lane = 0; lane < streams && lane * chunk < task.input.count; ++lane) {
      lanes_.push_back(std::make_unique<CufftSteps>(task, chunk, PowerStep::kernel));
      add_lane(*lanes_.back(), lane * chunk, streams * chunk, task.input.count,
               cuda_stream(*queue));
    }
    cudaGraphExec_t ready = nullptr;
    check_cuda(cudaGraphInstantiate(&ready, graph_.get(), 0), "preparing a graph");
    ready_ = {ready, cudaGraphExecDestroy};
  }

  void run(cudaStream_t stream) const {
    check_cuda(cudaGraphLaunch(ready_.get(), stream), "launching a graph");
  }

 private:
  /// Adds one stream's chunks as a branch that depends on no other.
  void add_lane(const CufftSteps& steps, std::size_t first, std::size_t step, std::size_t end,
                cudaStream_t stream) {
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "recording a graph");
    for (; first < end; first += step) steps.run(first, stream);
    cudaGraph_t recorded = nullptr;
    check_cuda(cudaStreamEndCapture(stream, &recorded), "recording a graph");
    const Handle<cudaGraph_t> branch(recorded, cudaGraphDestroy);
    cudaGraphNode_t node = nullptr;
    check_cuda(cudaGraphAddChildGraphNode(&node, graph_.get(), nullptr, 0, recorded),
               "joining graphs");
  }

  std::vector<std::unique_ptr<CufftSteps>> lanes_;
  Handle<cudaGraph_t> graph_;
  Handle<cudaGraphExec_t> ready_;
};

}  // namespace

SpectrumPipeline cufft_pipeline(Bench& bench, const SpectrumTask& task) {
  return whole_input_pipeline(bench, task, PowerStep::kernel);
}

SpectrumPipeline cufft_callback_pipeline(Bench& bench, const SpectrumTask& task) {
  try {
    return whole_input_pipeline(bench, task, PowerStep::callback);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::failure) throw;
    throw Error(Error::Kind::unavailable,
                std::string(error.what()) +
                    "; callbacks need NVRTC, and nvJitLink as new as the nvcc that built gpudyno");
  }
}

SpectrumPipeline cufft_chunked_pipeline(Bench& bench, const SpectrumTask& task) {
  const CudaScope scope(bench.device());
  SpectrumPipeline fastest;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t streams = 1; streams <= 4; ++streams) {
    const SpectrumPipeline candidate =
        [&bench, graph = std::make_shared<ChunkedGraph>(bench, task, streams)] {
          const CudaScope running(bench.device());
          graph->run(cuda_stream(bench.queue()));
        };
    for (int trial = 0; trial < 3; ++trial) {
      candidate();  // Keeps the GPU busy while the timed launch is queued.
      const double seconds = bench.queue().time(candidate, Gate::open).value_or(least);
      if (seconds < least) fastest = candidate;
      least = std::min(least, seconds);
    }
  }
  return fastest;
}

}  // namespace gpudyno
