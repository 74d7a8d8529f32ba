#include <map>

#include "core/format.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/groups.hpp"

namespace gpudyno {
namespace {

using ByVariant = std::map<std::string, const Measurement*>;

std::string describe_mix(const std::string& benchmark, const ByVariant& variants) {
  const Measurement& mix = *variants.at("together");
  const Measurement& cpu = *variants.at("cpu");
  const Measurement& gpu = *variants.at("card");
  const bool cpu_leads = cpu.seconds->median < gpu.seconds->median;
  const Measurement& variant = cpu_leads ? cpu : gpu;
  const char* gpus = mix.subject.integer("cards") == 1 ? "the GPU" : "the GPUs";
  const char* leader = cpu_leads ? "the CPU" : gpus;
  const char* other = cpu_leads ? gpus : "the CPU";

  const auto weaker = variants.find(cpu_leads ? "together-card" : "together-cpu");
  if (weaker == variants.end() || mix.flops == 0) {
    return formatted(
        "In {} the mix does not win: any share for {} only held up {}, so it was given none.",
        benchmark, other, leader);
  }
  const double gain = variant.seconds->median / mix.seconds->median;
  const bool wins = gain > 1.02 && !tied(*mix.seconds, *variant.seconds);
  return formatted(
      "In {} the mix {}: with {} of the rows on {}, it is {:.2f} times as fast as {} alone{}.",
      benchmark, wins ? "wins" : "does not win",
      format_share(static_cast<double>(weaker->second->flops) / static_cast<double>(mix.flops)),
      other, gain, leader, !wins && gain > 1.005 ? ", which is within the noise" : "");
}

std::string describe_hybrid(const Spec& /*spec*/, const std::vector<const Measurement*>& timed) {
  std::map<std::pair<std::string, Params>, ByVariant> jobs;
  for (const Measurement* one : timed) {
    const Subject& subject = one->subject;
    if (subject.benchmark.starts_with("hybrid."))
      jobs[{subject.benchmark, subject.params}][subject.variant] = one;
  }
  std::vector<std::string> sentences;
  for (const auto& [job, variants] : jobs) {
    if (variants.contains("cpu") && variants.contains("card") && variants.contains("together")) {
      sentences.push_back(describe_mix(job.first, variants));
    }
  }
  return joined(sentences, " ");
}

}  // namespace

Description hybrid_description() {
  return {.group = "hybrid",
          .traits = [](const Measurement&) { return Traits{.noise = 0.1, .end_to_end = true}; },
          .notes =
              [](const NoteSource& source) {
                return Sentences{describe_hybrid(source.device.spec, source.timed)};
              }};
}

}  // namespace gpudyno
