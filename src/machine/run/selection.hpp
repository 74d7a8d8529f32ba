#pragma once

#include <string>
#include <vector>

#include "machine/benchmarks/catalog.hpp"

namespace gpudyno {

struct SelectedGroup {
  const Group* group = nullptr;
  std::vector<std::string> benchmarks;
};

/// The benchmarks that these names of groups and benchmarks stand for, in the catalog's order.
/// With no name: the headlines, or with `full` everything. Throws an input Error for an unknown
/// one.
std::vector<SelectedGroup> select_benchmarks(const Catalog& catalog,
                                             const std::vector<std::string>& names, bool full);

/// A line for each group, with its benchmarks.
std::string describe_catalog(const Catalog& catalog);

}  // namespace gpudyno
