#include "analysis/hybrid_note.hpp"

#include <map>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

using Variants = std::map<std::string, const Measurement*>;

std::string describe_mix(const std::string& benchmark, const Variants& variants) {
  const Measurement& mix = *variants.at("together");
  const Measurement& cpu = *variants.at("cpu");
  const Measurement& card = *variants.at("card");
  const bool cpu_leads = cpu.seconds->median < card.seconds->median;
  const Measurement& rival = cpu_leads ? cpu : card;
  const char* cards = mix.subject.integer("cards") == 1 ? "the card" : "the cards";
  const char* leader = cpu_leads ? "the CPU" : cards;
  const char* other = cpu_leads ? cards : "the CPU";

  const auto weaker = variants.find(cpu_leads ? "together-card" : "together-cpu");
  if (weaker == variants.end() || mix.flops == 0) {
    return formatted(
        "In {} the mix does not win: any share for {} only held up {}, so it was given none.",
        benchmark, other, leader);
  }
  const double gain = rival.seconds->median / mix.seconds->median;
  const bool wins = gain > 1.02 && !tied(*mix.seconds, *rival.seconds);
  return formatted(
      "In {} the mix {}: with {} of the rows on {}, it is {:.2f} times as fast as {} alone{}.",
      benchmark, wins ? "wins" : "does not win",
      format_share(static_cast<double>(weaker->second->flops) / static_cast<double>(mix.flops)),
      other, gain, leader, !wins && gain > 1.005 ? ", which is within the noise" : "");
}

}  // namespace

std::string describe_hybrid(const Spec& /*spec*/, const std::vector<const Measurement*>& timed) {
  std::map<std::pair<std::string, Params>, Variants> jobs;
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

}  // namespace gpudyno
