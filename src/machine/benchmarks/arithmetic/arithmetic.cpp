#include "machine/benchmarks/arithmetic/arithmetic.hpp"

#include "embedded/arithmetic_image.hpp"
#include "embedded/arithmetic_source.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/arithmetic/reference.hpp"

namespace gpudyno {
namespace {

template <typename T>
void measure_chains(Bench& bench, Module& module, const std::string& benchmark,
                    const std::string& type, std::optional<double> rated) {
  if (!bench.wants(benchmark)) return;
  const Subject subject{benchmark, "chains", {{"type", type}}};
  std::shared_ptr<Kernel> kernel;
  try {
    kernel = module.kernel("chains_" + type);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::unsupported) throw;
    bench.skip(subject, "this device offers us no fused multiply-add in " + type);
    return;
  }

  // 24 blocks a unit make whole waves whether a unit holds 3, 4, 6 or 8 at once.
  const Spec& spec = bench.spec();
  const Geometry geometry = spec.is_cpu() ? Geometry::linear(std::size_t{32} * spec.threads, 1)
                                          : Geometry::linear(std::size_t{24} * spec.sms, 256);
  const std::uint64_t chains = geometry.blocks[0] * geometry.threads[0] *
                               (spec.is_cpu() ? CHAINS_A_CPU_BLOCK : CHAINS_A_THREAD);
  const std::vector<T> host_starts = chain_starts<T>();
  const Buffer starts = bench.device().allocate(host_starts.size() * sizeof(T));
  const Buffer ends = bench.device().allocate(chains * sizeof(T));
  Queue& queue = bench.queue();
  queue.upload(starts.span(), host_starts.data());
  queue.finish();

  const auto run = [&](std::uint64_t rounds) {
    queue.launch(*kernel, geometry, {ends.span(), starts.span(), static_cast<u32>(rounds)});
  };
  const auto check = [&](std::uint64_t rounds) {
    return check_chain_ends(read_back<T>(queue, ends.span()), rounds * STEPS_A_ROUND);
  };
  bench.measure({{.subject = subject,
                  .metric = Metric::flops,
                  .flops = chains * STEPS_A_ROUND * (std::is_same_v<T, HalfPair> ? 4 : 2),
                  .rated_limit = rated,
                  .headline = benchmark == "arithmetic.fma" ? Headline::yes : Headline::no,
                  .follows_clock = spec.gpu,
                  .poison = [&] { bench.data().poison(ends.span()); },
                  .body = run,
                  .check = check,
                  .max_rounds = 100'000}},
                bench.quick() || spec.is_cpu() ? bench.effort() : Effort());
}

/// On the CPU a launch wakes every thread and waits for them.
void measure_launches(Bench& bench, Module& module) {
  Queue& queue = bench.queue();
  const auto kernel = module.kernel("count_launch");
  const Buffer counter = bench.device().allocate(sizeof(u32));
  const auto launch = [&] {
    queue.launch(*kernel, cover(bench.spec(), 1, 1, 1), {counter.span()});
  };
  const auto check = [&](std::uint64_t rounds) {
    return check_equal("the count of launches", read_back<u32>(queue, counter.span()).front(),
                       rounds);
  };

  Case waited{.subject = {"arithmetic.launch", "waited"},
              .metric = Metric::latency,
              .poison = [&] { queue.fill(counter.span(), 0); },
              .check = check};
  Case queued = waited;
  waited.clock = Clock::host;
  waited.body = each_round([&] {
    launch();
    queue.finish();
  });
  queued.subject.variant = "queued";
  queued.body = each_round(launch);
  bench.measure(bench.spec().is_cpu() ? std::vector{waited} : std::vector{waited, queued});
}

void run_arithmetic(Bench& bench) {
  const auto module = bench.device().load(
      {embedded::arithmetic_source(), embedded::arithmetic_image(), arithmetic_cpu_kernels()});
  const ByType& rated = bench.spec().rated.operations;
  measure_chains<float>(bench, *module, "arithmetic.fma", "f32", rated.f32);
  measure_chains<double>(bench, *module, "arithmetic.fma", "f64", rated.f64);
  measure_chains<HalfPair>(bench, *module, "arithmetic.half", "f16", rated.f16);
  measure_chains<u32>(bench, *module, "arithmetic.integer", "i32", rated.i32);
  if (bench.wants("arithmetic.launch")) measure_launches(bench, *module);
}

}  // namespace

Group arithmetic_group() {
  return {.name = "arithmetic",
          .headlines = {"arithmetic.fma"},
          .extras = {"arithmetic.half", "arithmetic.integer", "arithmetic.launch"},
          .run = run_arithmetic,
          .load = Load::arithmetic,
          .shared = {"arithmetic.launch"}};
}

}  // namespace gpudyno
