#include "core/units.hpp"
#include "device/devices.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/gemm/cpu_blas.hpp"
#include "machine/benchmarks/gemm/workload.hpp"
#include "machine/benchmarks/memory/kernels.hpp"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

constexpr const char* add_name = "offload.add";
constexpr const char* threads_name = "offload.threads";

/// c = a + b on three arrays in host memory, by whichever device the Bench is on.
class VectorSum {
 public:
  VectorSum(Bench& bench, Device& host, std::vector<Buffer> arrays)
      : bench_(&bench),
        host_queue_(host.make_queue()),
        host_data_(host, *host_queue_),
        kernel_(bench.device().load(memory_program())->kernel("stream_add")),
        on_host_(std::move(arrays)) {
    host_data_.fill(on_host_[0].span(), 1);
    host_data_.fill(on_host_[1].span(), 2);
    if (bench.spec().is_cpu()) return;
    for (const Buffer& array : on_host_) on_gpu_.push_back(bench.device().allocate(array.bytes()));
  }

  [[nodiscard]] std::uint64_t capacity() const { return on_host_[0].bytes(); }

  /// `threads` is for the CPU, and 0 for all.
  Case sum_case(Subject subject, std::uint64_t bytes, int threads = 0) {
    const Span sum = on_host_[2].span().first(bytes);
    const auto poison = [=, this] {
      host_data_.poison(sum);
      for (const Buffer& array : on_gpu_) bench_->data().poison(array.span().first(bytes));
    };
    return {
        .subject = std::move(subject),
        .bytes = 3 * bytes,
        .flops = bytes / sizeof(float),
        .poison = poison,
        .body = each_round([=, this] { add(bytes, threads); }),
        .check = [=, this](u64) { return host_data_.check(sum, weighted_sum(1, 1, 1, 2), 0.5); },
        .clock = Clock::host,
        .max_rounds = 8};
  }

 private:
  void add(std::uint64_t bytes, int threads) {
    constexpr std::size_t block = 128;
    Queue& queue = bench_->queue();
    const u64 count = bytes / sizeof(float);
    const std::vector<Buffer>& arrays = on_gpu_.empty() ? on_host_ : on_gpu_;
    const auto part = [&](std::size_t i) { return arrays[i].span().first(bytes); };
    if (!on_gpu_.empty()) {
      for (const std::size_t i : {0, 1}) queue.upload(part(i), on_host_[i].span().pointer());
    }
    queue.launch(
        *kernel_,
        threads > 0 ? Geometry::linear(threads, 1) : cover(bench_->spec(), count, block, 4 * block),
        {part(2), part(0), part(1), 1.0F, count});
    if (!on_gpu_.empty()) queue.download(on_host_[2].span().pointer(), part(2));
    queue.finish();
  }

  Bench* bench_;
  std::unique_ptr<Queue> host_queue_;
  SeededData host_data_;
  std::shared_ptr<Kernel> kernel_;
  std::vector<Buffer> on_host_;
  std::vector<Buffer> on_gpu_;
};

/// The smallest is all overhead, which is what the default run wants to know.
void measure_sums(Bench& bench, Device& host, const std::string& variant) {
  constexpr std::uint64_t smallest = 4 * KiB;
  const std::uint64_t largest = bench.quick() ? 256 * MiB : GiB;
  const auto allocate = [&](std::uint64_t bytes) {
    if (variant == "pinned") return bench.device().allocate_pinned(bytes);
    return variant == "pageable" ? allocate_pageable(bytes) : host.allocate(bytes);
  };
  const auto sum =
      halve_until_it_fits(bench.series(add_name) ? largest : smallest, smallest, [&](u64 bytes) {
        if (8 * bytes > std::min(host.free_bytes(), bench.device().free_bytes())) {
          throw Error(Error::Kind::out_of_memory, "no memory is free for three arrays");
        }
        std::vector<Buffer> arrays(3);
        for (Buffer& array : arrays) array = allocate(bytes);
        return std::make_unique<VectorSum>(bench, host, std::move(arrays));
      });
  for (std::uint64_t bytes = smallest; bytes <= sum->capacity(); bytes *= 4) {
    bench.measure({sum->sum_case({add_name, variant, bytes_param(bytes)}, bytes)});
  }
}

std::vector<int> thread_counts(const Spec& spec) {
  std::vector<int> counts;
  for (int threads = 1; threads < spec.threads; threads *= 2) counts.push_back(threads);
  counts.push_back(spec.threads);
  return counts;
}

Subject scaling_subject(const char* variant, int threads) {
  return {threads_name, variant, {{"threads", std::int64_t{threads}}}};
}

void scale_sum(Bench& bench) {
  VectorSum sum(bench, bench.device(), allocate_arrays(bench.device(), 3));
  for (const int threads : thread_counts(bench.spec())) {
    bench.measure({sum.sum_case(scaling_subject("add", threads), sum.capacity(), threads)});
  }
}

void scale_gemm(Bench& bench) {
  const auto shape = gemm::Shape::square(bench.quick() ? 1000 : 1500);
  const gemm::CpuBlas blas(bench.spec().threads);
  const gemm::Workload work(bench.device(), bench.queue(), bench.device(), gemm::Type::f32, shape,
                            false);
  for (const int threads : thread_counts(bench.spec())) {
    if (!blas.use_threads(threads)) {
      throw Error(Error::Kind::unsupported, "this BLAS cannot be told how many threads to use");
    }
    bench.measure({{.subject = scaling_subject("product", threads),
                    .metric = Metric::flops,
                    .flops = static_cast<u64>(shape.flops()),
                    .library = blas.description(),
                    .poison = [&] { work.poison_output(); },
                    .body = each_round([&] { blas.multiply(work.on_device(), {shape}); }),
                    .check = [&](u64) { return work.check_on_device(); }}});
  }
}

void run_offload(Bench& bench) {
  if (!bench.spec().is_cpu()) {
    if (!bench.wants(add_name)) return;
    const auto host = open_device("cpu");
    measure_sums(bench, *host, "pinned");
    if (bench.series(add_name)) measure_sums(bench, *host, "pageable");
    return;
  }
  if (bench.series(add_name)) measure_sums(bench, bench.device(), "direct");
  if (!bench.wants(threads_name)) return;
  scale_sum(bench);
  try {
    scale_gemm(bench);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::failure) throw;
    bench.skip(scaling_subject("product", 1), error.what());
  }
}

}  // namespace

Group offload_group() {
  return {.name = "offload",
          .headlines = {add_name},
          .extras = {threads_name},
          .run = run_offload,
          .shared = {"offload"}};
}

}  // namespace gpudyno
