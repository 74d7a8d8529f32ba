#include <algorithm>
#include <map>

#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/groups.hpp"
#include "machine/views/groups.hpp"

namespace gpudyno {
namespace {

Traits memory_traits(const Measurement& one) {
  // Turning the bus round between reads and writes costs time.
  static const std::map<std::string, double> shares{{"memory.read", 0.84}, {"memory.write", 0.85},
                                                    {"memory.copy", 0.79}, {"memory.scale", 0.79},
                                                    {"memory.add", 0.80},  {"memory.triad", 0.80}};
  const std::string& name = one.subject.benchmark;
  const bool roof = name == "memory.read" || name == "memory.copy" || name == "memory.triad";
  const auto share = shares.find(name);
  if (share == shares.end() || one.subject.variant == "driver") return {.roof = roof};
  return {.bound = Bound::memory, .sound_share = share->second, .steady = true, .roof = roof};
}

void add_memory_plots(Page& page, const GroupView& group) {
  add_series_plots(page, group);
  if (std::ranges::count(group.result.series, "memory.cache") > 0) return;
  page.paragraph("'gpudyno run memory transfer' also plots bandwidth against size.", Tone::faint);
}

}  // namespace

Description memory_description() {
  return {.group = "memory", .traits = memory_traits, .add_plots = add_memory_plots};
}

}  // namespace gpudyno
