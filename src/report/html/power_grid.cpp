#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "report/html/groups.hpp"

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

}  // namespace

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

}  // namespace gpudyno
