#include "machine/run/selection.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

std::vector<std::string> benchmarks_of(const Group& group) {
  std::vector<std::string> all = group.headlines;
  all.insert(all.end(), group.extras.begin(), group.extras.end());
  return all;
}

void require_known(const Catalog& catalog, const std::string& name) {
  std::vector<std::string> groups;
  for (const Group& group : catalog) {
    const std::vector<std::string> benchmarks = benchmarks_of(group);
    if (name == group.name || std::ranges::count(benchmarks, name) > 0) return;
    if (name.starts_with(group.name + ".")) {
      throw Error(Error::Kind::input, formatted("there is no benchmark '{}'; the group has {}",
                                                name, joined(benchmarks, ", ")));
    }
    groups.push_back(group.name);
  }
  throw Error(Error::Kind::input,
              formatted("there is no group or benchmark '{}'; the groups are {}", name,
                        joined(groups, ", ")));
}

}  // namespace

std::vector<SelectedGroup> select_benchmarks(const Catalog& catalog,
                                             const std::vector<std::string>& names, bool full) {
  for (const std::string& name : names) require_known(catalog, name);
  const auto named = [&](const std::string& name) { return std::ranges::count(names, name) > 0; };
  std::vector<SelectedGroup> selected;
  for (const Group& group : catalog) {
    std::vector<std::string> chosen =
        names.empty() && !full ? group.headlines : benchmarks_of(group);
    if (!names.empty() && !named(group.name)) std::erase_if(chosen, std::not_fn(named));
    if (!chosen.empty()) selected.push_back({&group, chosen});
  }
  return selected;
}

std::string describe_catalog(const Catalog& catalog) {
  std::string text;
  for (const Group& group : catalog) {
    std::vector<std::string> endings = benchmarks_of(group);
    for (std::string& name : endings) name.erase(0, group.name.size());
    text += formatted("  {:<15}{}\n", group.name, joined(endings, " "));
  }
  return text;
}

}  // namespace gpudyno
