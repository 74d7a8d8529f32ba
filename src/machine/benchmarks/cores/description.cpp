#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/cores/map.hpp"
#include "machine/benchmarks/cores/ranking.hpp"
#include "machine/benchmarks/cores/views.hpp"
#include "machine/benchmarks/groups.hpp"

namespace gpudyno {
namespace {

Traits core_traits(const Measurement& one) {
  const bool through_cpu = one.subject.variant == "pageable" || one.subject.variant == "staged";
  return {.noise = through_cpu ? 0.25 : 0.05, .end_to_end = true};
}

Sentences best_cores_note(const NoteSource& source) {
  return {describe_best_cores(source.device.spec, source.timed)};
}

void add_core_table(Page& page, const GroupView& group) {
  const std::vector<Row> rows = core_rows(group.measured, group.result);
  if (rows.size() > 1) page.table(rows, core_alignment);
}

std::string render_core_table(const GroupView& view, const Style& style) {
  const std::vector<Row> rows = core_rows(view.measured, view.result);
  return rows.size() > 1 ? "\n" + render_table(rows, core_alignment, style) : "";
}

}  // namespace

Description cores_description() {
  return {.group = "cores",
          .traits = core_traits,
          .notes = best_cores_note,
          .add_plots = add_core_table,
          .render_table = render_core_table,
          .render_hosts = render_core_maps,
          .add_hosts = add_core_maps};
}

}  // namespace gpudyno
