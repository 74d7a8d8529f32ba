#include "runner/posts.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "runner/inventory.hpp"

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

std::vector<Post> assign_posts(const std::vector<RankView>& ranks) {
  std::vector<Post> posts(ranks.size());
  for (const auto& [host, members] : ranks_by_host(ranks)) {
    std::set<int> threads;
    for (const int rank : members)
      threads.insert(ranks[rank].threads.begin(), ranks[rank].threads.end());
    std::set<std::string> taken;
    std::optional<int> latest;
    for (const int rank : members) {
      Post& post = posts[rank];
      post.threads.assign(threads.begin(), threads.end());
      for (const Spec& spec : ranks[rank].devices) {
        if (taken.insert(device_key(spec)).second) post.devices.push_back(spec.id);
      }
      if (post.devices.empty()) continue;
      if (latest) posts[*latest].before = rank;
      post.after = latest;
      latest = rank;
    }
  }
  return posts;
}

std::vector<std::vector<Spec>> spread_cards(const std::vector<RankView>& ranks) {
  std::vector<std::vector<Spec>> cards(ranks.size());
  for (const auto& [host, members] : ranks_by_host(ranks)) {
    std::map<std::string, std::vector<std::pair<int, Spec>>> viewers;
    std::vector<std::string> order;
    for (const int rank : members) {
      for (const Spec& card : distinct_cards(ranks[rank].devices)) {
        if (!viewers.contains(device_key(card))) order.push_back(device_key(card));
        viewers[device_key(card)].emplace_back(rank, card);
      }
    }
    for (const std::string& key : order) {
      const auto [rank, card] = std::ranges::min(
          viewers.at(key), {}, [&](const auto& viewer) { return cards[viewer.first].size(); });
      cards[rank].push_back(card);
    }
  }
  return cards;
}

}  // namespace gpudyno
