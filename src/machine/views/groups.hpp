// A section for each group of benchmarks: its notes, a table for each benchmark, and its plots.
#pragma once

#include "machine/benchmarks/description.hpp"
#include "machine/views/figures.hpp"
#include "view/page.hpp"

namespace gpudyno {

void add_groups(Page& page, const Result& result, const DeviceRecord& device,
                const Measurements& measured);

/// The figure of one benchmark against this param: a line for each variant and each value of the
/// other params, and the limit if all share one.
Plot series_plot(const Measurements& cases, const std::string& param);

/// What a group gets that does not draw its own.
void add_series_plots(Page& page, const GroupView& group);

}  // namespace gpudyno
