// A section for each group of benchmarks. A new group needs no code here: it gets its notes, a
// table for each benchmark, and a plot for each that sweeps a number. To draw its own plots
// instead, it adds a function to `own_plots` in groups.cpp.
#pragma once

#include "report/figures.hpp"
#include "report/html/page.hpp"

namespace gpudyno {

/// One group on one device.
struct GroupView {
  const Result& result;
  const DeviceRecord& device;
  Measurements measured;
};

void add_groups(Page& page, const Result& result, const DeviceRecord& device,
                const Measurements& measured);

/// The figure of one benchmark against this param: a line for each variant and each value of the
/// other params, and the limit if all share one.
Plot sweep_plot(const Measurements& cases, const std::string& param);

/// What a group gets that does not draw its own.
void add_sweep_plots(Page& page, const GroupView& group);

void add_burn_plots(Page& page, const GroupView& group);
void add_product_plots(Page& page, const GroupView& group);
void add_power_grid(Page& page, const GroupView& group);

}  // namespace gpudyno
