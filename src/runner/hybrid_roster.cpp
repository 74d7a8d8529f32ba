#include "runner/hybrid_roster.hpp"

#include <algorithm>

#include "place/placement.hpp"

namespace gpudyno {

hybrid::Roster make_roster(const Topology& topology, HostCrew crew, const Result& measured) {
  // A rank in a cpuset of its own could not pool its cores, and so need not share them.
  if (topology.allowed_threads().size() < crew.threads)
    crew = {crew.host, {crew.cards[crew.place]}};

  const std::vector<Core> allowed = topology.allowed_cores();
  std::vector<std::vector<Core>> wishes;
  for (const std::vector<Spec>& cards : crew.cards) {
    for (const Spec& card : cards)
      wishes.push_back(prefer_cores(topology, card, crew.host, &measured).cores);
  }
  const std::vector<std::vector<Core>> dealt = deal_cores(allowed, wishes);

  hybrid::Roster roster{.cards = crew.cards[crew.place]};
  std::vector<Core> rest = allowed;
  auto cores = dealt.begin();
  for (std::size_t rank = 0; rank < crew.cards.size(); ++rank) {
    for (std::size_t card = 0; card < crew.cards[rank].size(); ++card, ++cores) {
      std::erase(rest, cores->front());
      if (rank == crew.place) roster.feeders.push_back(cores->front().threads);
    }
  }

  // The feeders count against a quota of processor time too.
  const std::optional<double> quota = cpu_quota();
  const std::vector<int> paid = topology.working_threads(
      quota ? std::optional(*quota - static_cast<double>(wishes.size())) : std::nullopt);
  std::vector<int> threads;
  for (const Core& core : rest) {
    std::ranges::copy_if(core.threads, std::back_inserter(threads),
                         [&](int thread) { return std::ranges::count(paid, thread) > 0; });
  }
  const Range share = Block{crew.place, crew.cards.size()}.share(threads.size());
  for (std::uint64_t i = share.begin; i < share.end; ++i) roster.threads.push_back(threads[i]);
  if (roster.threads.empty() && roster.cards.empty()) {
    roster.threads = {allowed[crew.place % allowed.size()].number()};
  }
  return roster;
}

}  // namespace gpudyno
