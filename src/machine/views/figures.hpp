// A device's first screen, for the terminal and the page.
#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"
#include "view/table.hpp"

namespace gpudyno {

/// The measurements of each benchmark, in the order in which the benchmarks first occur.
std::vector<Measurements> by_benchmark(const Measurements& measured);

/// Whether the benchmark ran in full, and has too many cases for a row each.
bool needs_own_table(const Measurements& cases, const Result& result);

/// The headlines, and what ran in full or went wrong and has no table of its own.
Measurements first_screen(const Measurements& measured, const Result& result);

/// What stands in place of a figure.
Cell status_cell(Status status);

/// Titles, then a row each: benchmark, case, figure, spread, bar, share and limit.
std::vector<Row> figure_rows(const Measurements& shown);
inline constexpr const char* figure_alignment = "llrrlrl";
inline constexpr std::size_t figure_bar_column = 4;

/// Why each skipped one did not run.
std::vector<std::string> skip_reasons(const Measurements& shown);

/// "132 SMs at 1.98 GHz, sm_90, 140 GiB, PCIe 5.0 x16"
std::string describe_device(const Spec& spec);

}  // namespace gpudyno
