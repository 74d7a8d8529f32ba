#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/groups.hpp"
#include "machine/offload/amdahl.hpp"

namespace gpudyno {
namespace {

Traits offload_traits(const Measurement& one) {
  const bool through_cpu = one.subject.variant == "pageable" || one.subject.variant == "staged";
  return {.noise = through_cpu ? 0.25 : 0.1, .end_to_end = true};
}

Sentences thread_scaling_note(const NoteSource& source) {
  return {offload::describe_scaling(offload::thread_scaling(source.timed))};
}

}  // namespace

Description offload_description() {
  return {.group = "offload", .traits = offload_traits, .notes = thread_scaling_note};
}

}  // namespace gpudyno
