#include "machine/benchmarks/description.hpp"
#include "core/format.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/groups.hpp"

namespace gpudyno {
namespace {

Traits arithmetic_traits(const Measurement& one) {
  if (one.subject.benchmark != "arithmetic.fma") return {.about_operations = true};
  return {.bound = Bound::arithmetic,
          .sound_share = 0.85,
          .steady = true,
          .about_operations = true,
          .roof = true};
}

Sentences precision_ratio(const NoteSource& source) {
  const std::optional<double> f32 = measured_roof(source.timed, "f32");
  const std::optional<double> f64 = measured_roof(source.timed, "f64");
  if (!f32 || !f64) return {};
  return {formatted("The f64:f32 ratio is 1:{}.", format_number(*f32 / *f64))};
}

}  // namespace

Description arithmetic_description() {
  return {.group = "arithmetic", .traits = arithmetic_traits, .notes = precision_ratio};
}

}  // namespace gpudyno
