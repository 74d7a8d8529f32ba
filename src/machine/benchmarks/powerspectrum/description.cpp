#include <algorithm>
#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/groups.hpp"
#include "machine/views/groups.hpp"

namespace gpudyno {
namespace {

Cell grid_cell(const Measurement* one) {
  if (one == nullptr) return {};
  if (!one->seconds) return status_cell(one->status);
  Cell cell{format_number(one->bandwidth() / 1e9), one->headline ? Tone::strong : Tone::plain};
  if (one->error) cell.text += formatted(" · {:.2f}", one->error->max_ulp);
  if (one->limit) cell.fill = one->limit->share;
  return cell;
}

void add_power_grid(Page& page, const GroupView& group) {
  constexpr std::size_t most_columns = 32;
  std::vector<std::string> variants;
  std::map<std::string, std::map<std::int64_t, const Measurement*>> grid;
  std::set<std::int64_t> threads;
  for (const Measurement* one : group.measured) {
    const std::optional<std::int64_t> count = one->subject.integer("threads");
    if (one->subject.benchmark != "powerspectrum.kernel" || !count) continue;
    if (threads.size() < most_columns) threads.insert(*count);
    if (!grid.contains(one->subject.variant)) variants.push_back(one->subject.variant);
    grid[one->subject.variant][*count] = one;
  }
  std::vector<Row> rows{{{"GB/s · max ULP"}}};
  for (const std::int64_t count : threads) rows.front().push_back({count_of(count, "thread")});
  for (const std::string& variant : variants) {
    Row& row = rows.emplace_back(Row{{variant}});
    for (const std::int64_t count : threads) row.push_back(grid_cell(grid[variant][count]));
  }
  page.table(rows, "l" + std::string(threads.size(), 'r'));
}

/// Whichever limit the kernel uses more of binds it.
std::string what_binds(const Measurement& kernel, std::optional<double> arithmetic_limit) {
  if (!kernel.limit) return "";
  const double memory = kernel.limit->share;
  std::string evidence = formatted("it moves {} of the copy rate", format_share(memory));
  const double arithmetic = arithmetic_limit ? kernel.flop_rate() / *arithmetic_limit : 0;
  if (arithmetic_limit)
    evidence += formatted(" and uses {} of the f32 rate", format_share(arithmetic));
  if (std::max(memory, arithmetic) < 0.5) return formatted(" Neither limit is near: {}.", evidence);
  return formatted(" {} binds: {}.", memory >= arithmetic ? "Memory" : "Arithmetic", evidence);
}

Sentences best_power_kernel(const NoteSource& source) {
  Measurements kernels = source.timed;
  std::erase_if(kernels, [](const Measurement* one) {
    return one->subject.benchmark != "powerspectrum.kernel";
  });
  if (kernels.empty()) return {};
  const Measurement& best = *std::ranges::max(kernels, {}, &Measurement::bandwidth);
  const auto ties = std::ranges::count_if(kernels, [&](const Measurement* one) {
    return one != &best && tied(one->seconds.value(), best.seconds.value());
  });
  const std::optional<double> fma = measured_roof(source.timed, "f32");
  return {formatted("The best power-spectrum kernel is {} at {}{}.{}", best.subject.variant,
                    count_of(best.subject.integer("threads").value_or(0), "thread"),
                    ties > 0 ? formatted(", tied with {} more", ties) : "",
                    what_binds(best, fma ? fma : source.device.spec.rated.operations.f32))};
}

}  // namespace

Description powerspectrum_description() {
  return {.group = "powerspectrum", .notes = best_power_kernel, .add_plots = add_power_grid};
}

}  // namespace gpudyno
