// The GEMM's own table, for the terminal and the page.
#pragma once

#include <string>
#include <vector>

#include "machine/benchmarks/gemm/speed_ups.hpp"
#include "view/table.hpp"

namespace gpudyno::gemm {

/// Two rows of titles, then one for each standing. Columns that none fills have no title.
std::vector<Row> standing_rows(const std::vector<Standing>& all);
inline constexpr const char* standing_alignment = "lrlrrrrrrrrrr";

/// Whether a benchmark of the group ran in full. They share one table.
bool ran_in_full(const Result& result);

/// Empty unless the group ran in full.
std::string render_gemms(const Result& result, const DeviceRecord& device,
                         const Measurements& measured, const Style& style);

}  // namespace gpudyno::gemm
