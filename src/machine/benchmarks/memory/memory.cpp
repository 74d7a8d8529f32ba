#include "core/units.hpp"
#include "embedded/memory_image.hpp"
#include "embedded/memory_source.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/memory/kernels.hpp"
#include "machine/benchmarks/memory/reads.hpp"
#include "machine/benchmarks/memory/shape.h"
#include "machine/benchmarks/memory/streams.hpp"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

std::vector<std::uint64_t> working_sets(const Bench& bench, std::uint64_t array_bytes) {
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t bytes = 16 * KiB; bytes <= std::min(array_bytes, GiB);
       bytes *= bench.quick() ? 4 : 2) {
    sizes.push_back(bytes);
  }
  return sizes;
}

u32 word_after(std::uint64_t steps, u32 links) {
  u32 link = 0;
  for (std::uint64_t step = 0; step < steps % links; ++step) link = NEXT_LINK(link, links);
  return link * LINK_WORDS;
}

void measure_cache_bandwidth(Bench& bench, const TileReader& reader, std::uint64_t array_bytes) {
  // One at a time: in turns they would evict each other.
  for (const std::uint64_t bytes : working_sets(bench, array_bytes)) {
    bench.measure({reader.working_set_case(bytes)});
  }
}

/// Overwrites `scratch`. `module` holds memory_program().
void measure_cache_latency(Bench& bench, Module& module, Span scratch) {
  Queue& queue = bench.queue();
  const auto link = module.kernel("link_chain");
  const auto follow = module.kernel("follow_chain");
  const Buffer position = bench.device().allocate(sizeof(u32));

  for (const std::uint64_t bytes : working_sets(bench, scratch.bytes)) {
    const auto links = static_cast<u32>(bytes / (LINK_WORDS * sizeof(u32)));
    queue.launch(*link, cover(bench.spec(), links, 64, 64), {scratch, links});
    queue.fill(position.span(), 0);
    std::uint64_t steps_taken = 0;
    const auto take_steps = [&](std::uint64_t steps) {
      queue.launch(*follow, Geometry::linear(1, 1),
                   {scratch, static_cast<u32>(steps), position.span()});
      steps_taken += steps;
    };
    const auto check_position = [&](std::uint64_t) {
      return check_equal("the end of the chain", read_back<u32>(queue, position.span()).front(),
                         word_after(steps_taken, links));
    };
    // The position is an input too, so it is not poisoned: it stands for every step so far.
    bench.measure({{.subject = {"memory.latency", "chain", bytes_param(bytes)},
                    .metric = Metric::latency,
                    .poison = [] {},
                    .body = take_steps,
                    .check = check_position,
                    .max_rounds = 10'000'001}});
  }
}

void measure_streams(Bench& bench, Module& module, const StreamArrays& arrays) {
  for (const std::string name : {"copy", "scale", "add", "triad"}) {
    if (!bench.wants("memory." + name)) continue;
    std::vector<Case> variants{stream_case(bench, module, name, arrays)};
    if (name == "copy" || name == "triad") variants.front().headline = Headline::yes;
    if (name == "copy") variants.push_back(driver_copy_case(bench, arrays));
    bench.measure(variants);
  }
}

void run_memory(Bench& bench) {
  const auto module = bench.device().load(memory_program());
  const std::vector<Buffer> buffers = allocate_arrays(bench.device(), 3);
  const StreamArrays arrays{buffers[0].span(), buffers[1].span(), buffers[2].span()};
  bench.data().fill(arrays.a, StreamArrays::seed_a);
  bench.data().fill(arrays.b, StreamArrays::seed_b);

  if (bench.wants("memory.read") || bench.wants("memory.cache")) {
    const TileReader reader(bench, *module, arrays.a, StreamArrays::seed_a);
    if (bench.wants("memory.read")) bench.measure({reader.whole_array_case()});
    if (bench.wants("memory.cache")) measure_cache_bandwidth(bench, reader, arrays.a.bytes);
  }
  if (bench.wants("memory.write")) bench.measure({write_case(bench, arrays.out)});
  measure_streams(bench, *module, arrays);
  if (bench.wants("memory.latency")) measure_cache_latency(bench, *module, arrays.out);
}

}  // namespace

Program memory_program() {
  return {embedded::memory_source(), embedded::memory_image(), memory_cpu_kernels()};
}

Group memory_group() {
  return {.name = "memory",
          .headlines = {"memory.read", "memory.write", "memory.copy", "memory.triad"},
          .extras = {"memory.scale", "memory.add", "memory.cache", "memory.latency"},
          .run = run_memory};
}

}  // namespace gpudyno
