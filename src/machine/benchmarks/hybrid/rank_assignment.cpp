#include "machine/benchmarks/hybrid/rank_assignment.hpp"

#include <algorithm>

#include "machine/placement/placement.hpp"

namespace gpudyno {

hybrid::HybridAssignment assign_hybrid(const Topology& topology, HostThreads pool,
                                       const Result& measured) {
  // A rank in a cpuset of its own could not pool its cores, and so need not share them.
  if (topology.allowed_threads().size() < pool.threads) pool = {pool.host, {pool.gpus[pool.place]}};

  const std::vector<Core> allowed = topology.allowed_cores();
  std::vector<std::vector<Core>> wishes;
  for (const std::vector<Spec>& gpus : pool.gpus) {
    for (const Spec& gpu : gpus)
      wishes.push_back(prefer_cores(topology, gpu, pool.host, &measured).cores);
  }
  const std::vector<std::vector<Core>> dealt = deal_cores(allowed, wishes);

  hybrid::HybridAssignment assignment{.gpus = pool.gpus[pool.place]};
  std::vector<Core> rest = allowed;
  auto cores = dealt.begin();
  for (std::size_t rank = 0; rank < pool.gpus.size(); ++rank) {
    for (std::size_t gpu = 0; gpu < pool.gpus[rank].size(); ++gpu, ++cores) {
      std::erase(rest, cores->front());
      if (rank == pool.place) assignment.copiers.push_back(cores->front().threads);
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
  const Range share = Block{pool.place, pool.gpus.size()}.share(threads.size());
  for (std::uint64_t i = share.begin; i < share.end; ++i) assignment.threads.push_back(threads[i]);
  if (assignment.threads.empty() && assignment.gpus.empty()) {
    assignment.threads = {allowed[pool.place % allowed.size()].number()};
  }
  return assignment;
}

}  // namespace gpudyno
