// A Comparison as rows, for the terminal and the page.
#pragma once

#include <string>
#include <vector>

#include "machine/verdict/compare.hpp"
#include "view/table.hpp"

namespace gpudyno {

/// "after.json cuda:0", with the host if that result has several.
std::string describe_compared(const Comparison& comparison, const ComparedDevice& compared);

/// A row for each device: its number, where it comes from, its name and its driver.
std::vector<Row> device_rows(const Comparison& comparison, const Panel& panel);

/// Whether the case belongs on the first screen.
bool is_prominent(const Comparison& comparison, const ComparedCase& one);

/// Titles, then a row for each case: the baseline's figure, and the figure, ratio, interval and
/// outcome of each device from `first` up to `last`.
std::vector<Row> side_by_side_rows(const std::vector<const ComparedCase*>& cases, std::size_t first,
                                   std::size_t last);
std::string side_by_side_alignment(std::size_t devices);

/// For many contestants. Titles, then for each case the lowest, median and highest ratio.
std::vector<Row> spread_rows(const Comparison& comparison, const Panel& panel,
                             const std::vector<const ComparedCase*>& cases);
inline constexpr const char* spread_alignment = "llrrrrl";

/// Sentences on the regressions, on work that differed, and on what could not be compared. Of
/// each kind there are at most `most`.
std::vector<Cell> comparison_remarks(const Comparison& comparison, std::size_t most);

/// "44 figures: 3 faster, 1 slower, 40 tied"; with a gate, what it found.
Cell comparison_summary(const Comparison& comparison);

std::string name_of(Change outcome);

}  // namespace gpudyno
