#include "machine/placement/placement.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/format.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/cores/ranking.hpp"

namespace gpudyno {
namespace {

/// Places in the list of allowed cores.
using Places = std::vector<std::size_t>;

/// Round after round, each taker takes the best of its wishes that is still free.
std::vector<Places> draft(const std::vector<Places>& wishes, std::size_t cores) {
  std::vector<Places> taken(wishes.size());
  std::vector<bool> gone(cores);
  const auto take = [&](std::size_t taker, const Places& from) {
    const auto free = std::ranges::find_if(from, [&](std::size_t place) { return !gone[place]; });
    if (free == from.end()) return false;
    gone[*free] = true;
    taken[taker].push_back(*free);
    return true;
  };
  Places any(cores);
  for (std::size_t place = 0; place < cores; ++place) any[place] = place;

  for (std::size_t taker = 0; taker < wishes.size(); ++taker) take(taker, wishes[taker]);
  // A far core of one's own is better than half a near one.
  for (std::size_t taker = 0; taker < wishes.size(); ++taker) {
    if (taken[taker].empty() && !take(taker, any)) taken[taker] = {taker % cores};
  }
  for (bool more = true; more;) {
    more = false;
    for (std::size_t taker = 0; taker < wishes.size(); ++taker) more |= take(taker, wishes[taker]);
  }
  return taken;
}

/// A draft interleaves takers with the same wishes. In stretches they share fewer caches.
void make_neighbours(const std::vector<Places>& wishes, std::vector<Places>& taken) {
  std::map<std::set<std::size_t>, Places> takers_by_wish;
  for (std::size_t taker = 0; taker < wishes.size(); ++taker) {
    takers_by_wish[{wishes[taker].begin(), wishes[taker].end()}].push_back(taker);
  }
  for (const auto& [wish, takers] : takers_by_wish) {
    std::multiset<std::size_t> pool;
    for (const std::size_t taker : takers) pool.insert(taken[taker].begin(), taken[taker].end());
    for (const std::size_t taker : takers) {
      for (std::size_t& place : taken[taker]) place = pool.extract(pool.begin()).value();
    }
  }
}

}  // namespace

std::vector<std::vector<Core>> deal_cores(const std::vector<Core>& allowed,
                                          const std::vector<std::vector<Core>>& wishes) {
  std::map<int, std::size_t> place_of;
  for (const Core& core : allowed) place_of.emplace(core.number(), place_of.size());
  std::vector<Places> wanted;
  for (const std::vector<Core>& wish : wishes) {
    wanted.emplace_back();
    for (const Core& core : wish) wanted.back().push_back(place_of.at(core.number()));
  }
  std::vector<Places> taken = draft(wanted, allowed.size());
  make_neighbours(wanted, taken);

  std::vector<std::vector<Core>> dealt(wishes.size());
  for (std::size_t taker = 0; taker < wishes.size(); ++taker) {
    std::ranges::sort(taken[taker], {}, [&](std::size_t place) {
      return std::ranges::find(wanted[taker], place) - wanted[taker].begin();
    });
    for (const std::size_t place : taken[taker]) dealt[taker].push_back(allowed[place]);
  }
  return dealt;
}

std::vector<int> Binding::nodes() const {
  std::set<int> nodes;
  for (const Core& core : preference.cores) nodes.insert(core.node);
  return {nodes.begin(), nodes.end()};
}

std::vector<Binding> bind_ranks(const Topology& topology, const std::vector<Spec>& gpus, int ranks,
                                const std::string& host, const Result* saved) {
  const std::vector<Core> allowed = topology.allowed_cores();
  std::vector<Binding> bindings;
  std::vector<std::vector<Core>> wishes;
  for (std::size_t rank = 0; std::cmp_less(rank, ranks); ++rank) {
    const Spec& gpu = gpus[rank % gpus.size()];
    const Preference preference = rank < gpus.size() ? prefer_cores(topology, gpu, host, saved)
                                                     : bindings[rank % gpus.size()].preference;
    bindings.push_back({gpu, preference, std::cmp_greater(ranks, allowed.size())});
    wishes.push_back(preference.cores);
  }
  const std::vector<std::vector<Core>> dealt = deal_cores(allowed, wishes);
  for (std::size_t rank = 0; rank < bindings.size(); ++rank) {
    Preference& preference = bindings[rank].preference;
    if (std::ranges::count(preference.cores, dealt[rank].front()) == 0) {
      preference.reason += " Other ranks have all of those, so this core is another.";
    }
    preference.cores = dealt[rank];
  }
  return bindings;
}

Binding binding_for(const Launch& launch, const Topology& topology, const std::vector<Spec>& gpus,
                    const std::string& host, const Result* saved) {
  // Where the launcher does not count the host's ranks, all must still come to the same number.
  const int guess = launch.launcher == Launch::Launcher::none ? 1 : static_cast<int>(gpus.size());
  const int at_most = std::min(launch.ranks.value_or(guess), topology.threads());
  const int ranks = launch.local_ranks.value_or(std::max(at_most, launch.local_rank + 1));
  return bind_ranks(topology, gpus, ranks, host, saved).at(launch.local_rank);
}

bool apply_binding(const Topology& topology, const Binding& binding) {
  const std::vector<int> threads = threads_of(binding.preference.cores);
  set_thread_affinity(threads);
  if (thread_affinity() != threads) {
    throw Error(Error::Kind::unavailable,
                formatted("the system refuses to bind to cores {}", number_ranges(threads)));
  }
  return topology.bind_memory(binding.nodes()) || topology.numa_nodes() == 1;
}

}  // namespace gpudyno
