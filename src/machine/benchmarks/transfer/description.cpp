#include "machine/benchmarks/description.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/groups.hpp"

namespace gpudyno {
namespace {

Traits transfer_traits(const Measurement& one) {
  const Subject& subject = one.subject;
  const bool through_cpu = subject.variant == "pageable" || subject.variant == "staged";
  Traits traits{
      .noise = through_cpu ? 0.25 : 0.05, .crosses_link = true, .headline_per_variant = true};
  if (subject.benchmark == "transfer.peer") traits.bound = Bound::peer;
  // Only a long and direct copy shows what the link can do.
  if ((subject.benchmark == "transfer.upload" || subject.benchmark == "transfer.download") &&
      subject.variant == "pinned" && one.bytes >= 16 * MiB) {
    traits.bound = Bound::link;
    // Sound hosts give 60% to 90%, and half of the lanes at most 44%.
    traits.sound_share = 0.45;
  }
  return traits;
}

}  // namespace

Description transfer_description() { return {.group = "transfer", .traits = transfer_traits}; }

}  // namespace gpudyno
