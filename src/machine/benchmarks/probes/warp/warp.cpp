#include "embedded/warp_image.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/probes/chains.hpp"
#include "machine/benchmarks/probes/warp/reference.hpp"
#include "machine/benchmarks/probes/warp/steps.hpp"

namespace gpudyno {
namespace {

void measure_question(Bench& bench, Module& module, Span ends, const std::string& question) {
  const auto declare = [&](const std::string& way) {
    return chain_case(
        bench, ends,
        {.subject = {"warp.exchange", way, {{"operation", question}}},
         .kernel = module.kernel(question + "_" + way),
         .geometry = whole_waves(bench.spec()),
         .operations = warp_steps_a_round,
         .expected = [&](u64 rounds) { return ends_of_questions(question, rounds); }});
  };
  bench.measure({declare("instruction"), declare("shared")});
}

void measure_divergence(Bench& bench, Module& module, Span ends, u32 paths) {
  const auto declare = [&](const std::string& variant, u32 together) {
    Case branches = chain_case(
        bench, ends,
        {.subject = {"warp.divergence", variant, {{"paths", i64{paths}}}},
         .kernel = module.kernel("diverge"),
         .geometry = whole_waves(bench.spec()),
         .more_arguments = {paths, together},
         .operations = 2 * warp_steps_a_round,
         .expected = [=](u64 rounds) { return ends_of_paths(paths, together, rounds); }});
    branches.rated_limit = bench.spec().rated.operations.f32;
    return branches;
  };
  bench.measure({declare("by-warp", 32), declare("by-thread", 1)});
}

void run_warp(Bench& bench) {
  const auto module = bench.device().load({.cuda_image = embedded::warp_image()});
  const Buffer ends = word_a_thread(bench, whole_waves(bench.spec()));
  for (const char* question : {"any", "all", "ballot", "shuffle"}) {
    if (bench.wants("warp.exchange")) measure_question(bench, *module, ends.span(), question);
  }
  for (const u32 paths : {1, 2, 4, 8, 16, 32}) {
    if (bench.wants("warp.divergence")) measure_divergence(bench, *module, ends.span(), paths);
  }
}

}  // namespace

Group warp_group() {
  return {.name = "warp",
          .extras = {"warp.exchange", "warp.divergence"},
          .run = run_warp,
          .applies = [](const Spec& spec) { return spec.is_cuda(); }};
}

}  // namespace gpudyno
