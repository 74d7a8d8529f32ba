#include <algorithm>
#include <bit>
#include <memory>

#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/spectrum/drifts.hpp"
#include "machine/benchmarks/spectrum/gpu.hpp"
#include "machine/benchmarks/spectrum/pulses.hpp"
#include "machine/benchmarks/spectrum/trees.hpp"
#include "machine/benchmarks/spectrum/workload.hpp"
#include "spectrum/detect/noise_estimate.hpp"

namespace gpudyno {
namespace {

constexpr std::size_t headline_length = 1024;
constexpr std::size_t shortest_local_length = 64;
constexpr std::size_t longest_length = std::size_t{1} << 20;

using MakePipeline = SpectrumPipeline(Bench&, const SpectrumTask&);

SpectrumPipeline fused_pipeline(Bench& bench, const SpectrumTask& task) {
  return [&bench, task, plan = std::make_shared<spectrum::Plan>(task.options)] {
    plan->run(task.input, task.output, bench.queue().native());
  };
}

/// All that the local detector does on the device: the pilots' transforms, the estimates of the
/// noise, and the screen of every row.
class LocalDetector {
 public:
  LocalDetector(Bench& bench, const SpectrumTask& task)
      : queue_(&bench.queue()),
        task_(task),
        setup_(spectrum::for_local_detector(task.options)),
        engine_(spectrum::make_engine(setup_)),
        kernels_(spectrum::make_kernels(bench.device(), *queue_)),
        noise_(setup_, bench.device(), *queue_, *kernels_) {}

  void run() {
    const auto* samples = static_cast<const std::byte*>(task_.input.samples);
    const std::size_t rows = task_.output.spikes.size();
    const spectrum::NoiseWindows windows = noise_.windows();
    noise_.from_samples(*engine_, samples, 0, windows.of(rows - 1) + 1,
                        std::min(rows, windows.pilot_rows()));
    engine_->sweep(samples, rows, {.rates = 1}, noise_.screen(0, 1), task_.output,
                   queue_->native());
  }

 private:
  Queue* queue_;
  SpectrumTask task_;
  spectrum::Setup setup_;
  std::unique_ptr<spectrum::Engine> engine_;
  std::unique_ptr<spectrum::SweepKernels> kernels_;
  spectrum::NoiseEstimate noise_;
};

SpectrumPipeline local_pipeline(Bench& bench, const SpectrumTask& task) {
  return [detector = std::make_shared<LocalDetector>(bench, task)] { detector->run(); };
}

std::size_t spectrum_samples(Bench& bench) {
  // The input, the results, and two variants' transforms and work areas.
  constexpr std::size_t bytes_per_sample = 64;
  const std::size_t wanted = std::size_t{1}
                             << ((bench.spec().is_cpu() ? 24 : 27) - (bench.quick() ? 2 : 0));
  const std::size_t fitting = std::bit_floor(bench.device().free_bytes() / bytes_per_sample);
  return std::clamp(fitting, longest_length, wanted);
}

Case spectrum_case(Bench& bench, const SpectrumWorkload& workload, const std::string& benchmark,
                   const std::string& variant, MakePipeline* make, const spectrum::Output& output) {
  const SpectrumTask task{workload.options(), workload.input(), output};
  const std::size_t length = task.options.length;
  const std::size_t samples = task.input.count;
  // Made in the first, untimed run, where a missing library skips just this case.
  const auto run = [&bench, make, task, pipeline = std::make_shared<SpectrumPipeline>()] {
    if (!*pipeline) *pipeline = make(bench, task);
    (*pipeline)();
  };
  const bool headline = length == headline_length && (variant == "fused" || variant == "cufft");
  return {.subject = {benchmark,
                      variant,
                      {{"length", static_cast<std::int64_t>(length)},
                       {"samples", static_cast<std::int64_t>(samples)}}},
          .bytes = samples * 2 * sizeof(float) + output.spectra.size_bytes() +
                   output.spikes.size_bytes(),
          .flops = 5 * samples * static_cast<std::size_t>(std::countr_zero(length)),
          .rated_limit = bench.spec().rated.memory,
          .headline = headline ? Headline::yes : Headline::no,
          .poison = [&workload] { workload.poison(); },
          .body = each_round(run),
          .check = [&workload, output](std::uint64_t) { return workload.check(output); },
          .clock = bench.spec().is_cpu() ? Clock::host : Clock::device,
          .max_rounds = 16};
}

void race_spectrum(Bench& bench, const SpectrumWorkload& workload, const std::string& benchmark,
                   const spectrum::Output& output) {
  std::vector<Case> variants;
  const auto enter = [&](const char* variant, MakePipeline* make, const spectrum::Output& written) {
    variants.push_back(spectrum_case(bench, workload, benchmark, variant, make, written));
  };
  enter("fused", fused_pipeline, output);
  if (output.spectra.empty() && workload.options().length >= shortest_local_length) {
    enter("local", local_pipeline, output);
    variants.back().check = [&workload](std::uint64_t) { return workload.check_screened(); };
  }
  if (bench.spec().is_cuda()) enter("cufft", cufft_pipeline, output);
  if (bench.spec().is_cuda() && bench.series(benchmark)) {
    // Where spectra are wanted the callback is spared the search, and so is as fast as cuFFT gets.
    enter("cufft-callback", cufft_callback_pipeline,
          output.spectra.empty() ? output : spectrum::Output{.spectra = output.spectra});
    enter("cufft-chunked", cufft_chunked_pipeline, output);
  }
  bench.measure(variants);
}

void run_spectrum(Bench& bench) {
  const std::size_t samples = spectrum_samples(bench);
  for (std::size_t length = 8; length <= longest_length; length *= 2) {
    const auto due = [&](const char* benchmark) {
      return bench.wants(benchmark) && (length == headline_length || bench.series(benchmark));
    };
    if (!due("spectrum.spectra") && !due("spectrum.spikes")) continue;
    const SpectrumWorkload workload(bench, length, samples);
    if (due("spectrum.spectra"))
      race_spectrum(bench, workload, "spectrum.spectra", workload.output());
    if (due("spectrum.spikes")) {
      race_spectrum(bench, workload, "spectrum.spikes", {.spikes = workload.output().spikes});
    }
  }
  if (bench.wants("spectrum.sweep")) race_drifts(bench);
  if (bench.wants("spectrum.pulses")) race_pulses(bench);
  if (bench.wants("spectrum.drift")) race_trees(bench);
}

}  // namespace

Group spectrum_group() {
  return {.name = "spectrum",
          .headlines = {"spectrum.spectra"},
          .extras = {"spectrum.spikes", "spectrum.sweep", "spectrum.pulses", "spectrum.drift"},
          .run = run_spectrum,
          .applies = [](const Spec& spec) { return !spec.is_opencl(); }};
}

}  // namespace gpudyno
