#include "worker/rank_assignment.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "worker/inventory.hpp"

namespace gpudyno {
namespace {

std::map<std::string, std::vector<int>> ranks_by_host(const std::vector<RankView>& ranks) {
  std::map<std::string, std::vector<int>> hosts;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) hosts[ranks[rank].host].push_back(rank);
  return hosts;
}

}  // namespace

std::string device_key(const Spec& spec) {
  return spec.uuid.empty() ? spec.id : spec.id.substr(0, spec.id.find(':')) + spec.uuid;
}

std::vector<RankAssignment> assign_ranks(const std::vector<RankView>& ranks) {
  std::vector<RankAssignment> assignments(ranks.size());
  for (const auto& [host, members] : ranks_by_host(ranks)) {
    std::set<int> threads;
    for (const int rank : members)
      threads.insert(ranks[rank].threads.begin(), ranks[rank].threads.end());
    std::set<std::string> taken;
    std::optional<int> latest;
    for (const int rank : members) {
      RankAssignment& assignment = assignments[rank];
      assignment.threads.assign(threads.begin(), threads.end());
      for (const Spec& spec : ranks[rank].devices) {
        if (taken.insert(device_key(spec)).second) assignment.devices.push_back(spec.id);
      }
      if (assignment.devices.empty()) continue;
      if (latest) assignments[*latest].before = rank;
      assignment.after = latest;
      latest = rank;
    }
  }
  return assignments;
}

std::vector<std::vector<Spec>> spread_gpus(const std::vector<RankView>& ranks) {
  std::vector<std::vector<Spec>> gpus(ranks.size());
  for (const auto& [host, members] : ranks_by_host(ranks)) {
    std::map<std::string, std::vector<std::pair<int, Spec>>> viewers;
    std::vector<std::string> order;
    for (const int rank : members) {
      for (const Spec& gpu : distinct_gpus(ranks[rank].devices)) {
        if (!viewers.contains(device_key(gpu))) order.push_back(device_key(gpu));
        viewers[device_key(gpu)].emplace_back(rank, gpu);
      }
    }
    for (const std::string& key : order) {
      const auto [rank, gpu] = std::ranges::min(
          viewers.at(key), {}, [&](const auto& viewer) { return gpus[viewer.first].size(); });
      gpus[rank].push_back(gpu);
    }
  }
  return gpus;
}

}  // namespace gpudyno
