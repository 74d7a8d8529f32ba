#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/groups.hpp"
#include "machine/benchmarks/probes/lessons.hpp"

namespace gpudyno {
namespace {

template <auto lesson>
Sentences lesson_of(const NoteSource& source) {
  return {lesson(source.device.spec, source.timed)};
}

}  // namespace

Description access_description() { return {.group = "access", .notes = lesson_of<access_lesson>}; }

Description atomics_description() {
  return {.group = "atomics",
          .traits = [](const Measurement&) { return Traits{.floating_point = false}; },
          .notes = lesson_of<atomics_lesson>};
}

Description warp_description() {
  return {.group = "warp",
          .traits =
              [](const Measurement& one) {
                return Traits{.floating_point = one.subject.benchmark != "warp.exchange"};
              },
          .notes = lesson_of<warp_lesson>};
}

Description registers_description() {
  return {.group = "registers",
          .traits =
              [](const Measurement& one) {
                return Traits{.floating_point = one.subject.benchmark != "registers.issue"};
              },
          .notes = lesson_of<registers_lesson>};
}

Description precision_description() {
  return {.group = "precision",
          .traits = [](const Measurement&) { return Traits{.dot_per_intensity = true}; },
          .notes = lesson_of<precision_lesson>};
}

}  // namespace gpudyno
