#include "machine/run/schedule.hpp"

#include <algorithm>

namespace gpudyno {
namespace {

/// An integrated GPU shares the host's memory, and slices or two views of one GPU its address.
bool stands_alone(const Spec& gpu, const std::vector<Spec>& devices) {
  return gpu.gpu && !gpu.integrated &&
         (gpu.pci_address.empty() ||
          std::ranges::count(devices, gpu.pci_address, &Spec::pci_address) == 1);
}

bool shares_host(const SelectedGroup& one) {
  const std::vector<std::string>& shared = one.group->shared;
  return std::ranges::count(shared, one.group->name) > 0 ||
         std::ranges::find_first_of(one.benchmarks, shared) != one.benchmarks.end();
}

}  // namespace

std::vector<Phase> schedule(const std::vector<Spec>& devices,
                            const std::vector<SelectedGroup>& groups) {
  const auto alone = [&](const Spec& device) { return stands_alone(device, devices); };
  const bool several = std::ranges::count_if(devices, alone) > 1;
  std::vector<Phase> before;
  Phase together;
  std::vector<Phase> after;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    Lane own{i};
    Lane in_turn{i};
    const bool joins = several && alone(devices[i]);
    for (const SelectedGroup& one : groups) {
      if (!one.group->applies(devices[i])) continue;
      (joins && !shares_host(one) ? own : in_turn).groups.push_back(one);
    }
    if (!own.groups.empty()) together.push_back(own);
    if (!in_turn.groups.empty()) (joins ? after : before).push_back({in_turn});
  }
  if (!together.empty()) before.push_back(together);
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

}  // namespace gpudyno
