#include "embedded/memory_image.hpp"
#include "embedded/memory_source.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/memory/caches.hpp"
#include "machine/benchmarks/memory/kernels.hpp"
#include "machine/benchmarks/memory/reads.hpp"
#include "machine/benchmarks/memory/streams.hpp"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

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
