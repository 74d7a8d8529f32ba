// Copies between GPUs. Machines are wired in pairs, islands and meshes, so a slow copy alone says
// nothing. What counts is a GPU that stands apart from the pattern, and only that GPU is named.
#include <algorithm>
#include <map>
#include <set>

#include "core/format.hpp"
#include "core/rated.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/verdict/fabric.hpp"
#include "machine/verdict/rules.hpp"

namespace gpudyno {
namespace {

using Gpus = Fabric::Gpus;

/// Bridges join two GPUs or four, so a larger island hangs on a switch.
constexpr std::size_t largest_bridged_island = 4;

/// What the other hosts of a fleet, built alike, show to be possible.
struct UsualFabric {
  std::size_t on_nvlink = 0;
  const Measurement* best = nullptr;
  bool widely = false;  ///< Three hosts or more were compared.
};

std::size_t count_on_nvlink(const Fabric& fabric) {
  return std::ranges::count_if(
      fabric.measured(), [&](std::size_t gpu) { return fabric.is_on_nvlink(fabric.best_of(gpu)); });
}

Shortfall fault_if(bool proven) { return proven ? Shortfall::proven : Shortfall::explicable; }

class FabricJudge {
 public:
  FabricJudge(const Fabric& fabric, std::vector<Findings>& findings)
      : fabric_(&fabric), findings_(&findings) {}

  void judge(const UsualFabric& usual) {
    judge_link_counts();
    if (fabric_->measured().empty()) return;
    const std::vector<Gpus> islands = fabric_->islands();
    judge_against_fleet(usual);
    judge_loners(islands);
    judge_reach(islands);
    for (Gpus island : islands) {
      std::erase_if(island, [&](std::size_t gpu) { return blamed_.contains(gpu); });
      judge_within(island);
    }
  }

 private:
  void blame(std::size_t gpu, Shortfall shortfall, const std::string& evidence) {
    if (!blamed_.insert(gpu).second) return;
    (*findings_)[fabric_->place(gpu)].push_back(fabric_->gpu(gpu).slowness(
        "slow-pair", shortfall, evidence,
        "an NVLink that is down, or a path through another switch or socket",
        "Look at 'nvidia-smi nvlink -s' and 'nvidia-smi topo -m'. If the machine is wired so, pass "
        "--accept slow-pair."));
  }

  void blame_reach(std::size_t gpu, Shortfall shortfall, const Measurement& better) {
    const double own = fabric_->best_of(gpu)->figure();
    blame(gpu, shortfall,
          formatted("Its fastest copy to or from another GPU gave {}, {} of the {} that others of "
                    "its kind reach.",
                    format_bandwidth(own), format_share(own / better.figure()),
                    format_bandwidth(better.figure())));
  }

  /// This needs no copies. A PCIe GPU without a bridge shows all of its links as down.
  void judge_link_counts() {
    std::map<std::size_t, int> counts;
    int most = 0;
    for (std::size_t gpu = 0; gpu < fabric_->size(); ++gpu) {
      const std::optional<int> up = fabric_->gpu(gpu).sensors.nvlinks_up;
      if (up) most = std::max(most, counts[gpu] = *up);
    }
    const std::size_t linked =
        std::ranges::count_if(counts, [](const auto& entry) { return entry.second > 0; });
    // Bridges link an even number of GPUs.
    const bool all_should_be = linked >= 3 && linked % 2 == 1 && 2 * linked > counts.size();
    for (const auto& [gpu, up] : counts) {
      if (up == most || (up == 0 && 2 * linked <= counts.size() + 1)) continue;
      const bool proven = up > 0 || all_should_be;
      // A warning leaves the question open for the copies to settle.
      if (proven) blamed_.insert(gpu);
      (*findings_)[fabric_->place(gpu)].push_back(
          {"nvlink-down", proven ? Severity::fault : Severity::warning,
           formatted("It has {} up, where another GPU of its kind on this host has {}. The likely "
                     "cause is a link that failed to train, or a loose bridge.",
                     count_of(up, "NVLink"), most),
           "Look at 'nvidia-smi nvlink -s', and in dmesg for Xid 74. Then reset the GPU."});
    }
  }

  void judge_against_fleet(const UsualFabric& usual) {
    if (!fabric_->is_on_nvlink(usual.best)) return;
    const bool fewer = count_on_nvlink(*fabric_) < usual.on_nvlink;
    const bool all_slower = lags_behind(*fabric_->best(), *usual.best, 0.85);
    // Within the host there may be better evidence than a single other host is.
    if (!usual.widely && !all_slower) return;
    for (const std::size_t gpu : fabric_->measured()) {
      if (fabric_->is_on_nvlink(fabric_->best_of(gpu)) ? all_slower : fewer) {
        blame_reach(gpu, fault_if(usual.widely), *usual.best);
      }
    }
  }

  /// GPUs that belong to no island, while others do.
  void judge_loners(const std::vector<Gpus>& islands) {
    const std::size_t loners = std::ranges::count(islands, 1U, &Gpus::size);
    const std::size_t largest = islands.front().size();
    const bool most_are_joined = 2 * loners < fabric_->measured().size();
    const bool several_islands = largest + loners < fabric_->measured().size();
    const Measurement& best = *fabric_->best();
    for (const Gpus& island : islands) {
      if (island.size() > 1) continue;
      const std::size_t gpu = island.front();
      if (!fabric_->is_on_nvlink(&best)) {
        if (most_are_joined && largest >= 3) judge_loner_on_pcie(gpu, largest);
      } else if (largest >= 3) {
        const bool one_bridge = largest == largest_bridged_island && !most_are_joined;
        blame_reach(gpu, fault_if(!one_bridge && !is_part_of_a_mesh()), best);
      } else if (most_are_joined && several_islands) {
        blame_reach(gpu, Shortfall::explicable, best);
      }
    }
  }

  /// A GPU by itself on the second socket is a design like any other.
  void judge_loner_on_pcie(std::size_t gpu, std::size_t largest_island) {
    const Evidence& loner = fabric_->gpu(gpu);
    const Measurement& best = *fabric_->best();
    // A narrow link has a finding of its own.
    if (loner.path_bandwidth().value_or(best.figure()) < best.figure()) return;
    if (lags_behind(*fabric_->best_of(gpu), best, 0.25)) {
      blame_reach(gpu, Shortfall::proven, best);
    } else if (largest_island > 4) {
      blame_reach(gpu, fault_if(!loner.has_far_memory()), best);
    }
  }

  /// Before Ampere, eight GPUs form a mesh of single and double links. Any fewer look irregular.
  [[nodiscard]] bool is_part_of_a_mesh() const {
    if (compute_capability(fabric_->gpu(0).spec().architecture).value_or(80) >= 80) return false;
    return fabric_->measured().size() < 8 && fabric_->is_on_nvlink(fabric_->best()) &&
           std::ranges::any_of(
               fabric_->measured(), [&](std::size_t gpu) { return has_unequal_nvlinks(gpu); });
  }

  [[nodiscard]] bool has_unequal_nvlinks(std::size_t gpu) const {
    return std::ranges::any_of(fabric_->measured(), [&](std::size_t other) {
      const Measurement* copy = fabric_->copy(gpu, other);
      return fabric_->is_on_nvlink(copy) && lags_behind(*copy, *fabric_->best_of(gpu), 0.6);
    });
  }

  /// A GPU that lacks some of its links is slow to every other, so its fastest copy shows it.
  void judge_reach(const std::vector<Gpus>& islands) {
    const Measurement& best = *fabric_->best();
    if (!fabric_->is_on_nvlink(&best)) return;
    for (const Gpus& island : islands) {
      // One link of eighteen is 5.6%. Only the best of many copies is steady enough to show that.
      const double floor = island.size() >= 4 ? 0.955 : 0.85;
      for (const std::size_t gpu : island) {
        if (island.size() == 1 || !lags_behind(*fabric_->best_of(gpu), best, floor)) continue;
        blame_reach(gpu, fault_if(!is_part_of_a_mesh()), best);
      }
    }
  }

  /// For each GPU of an island, those that it exchanges data with slowly, either way.
  using SlowPeers = std::map<std::size_t, std::set<std::size_t>>;

  void judge_within(const Gpus& island) {
    const Measurement* best = fabric_->best_between(island, island);
    SlowPeers slow;
    std::size_t copies = 0;
    for (const std::size_t from : island) {
      slow[from];
      for (const std::size_t to : island) {
        if (!is_slow(from, to, best)) continue;
        ++copies;
        slow[from].insert(to);
        slow[to].insert(from);
      }
    }
    std::vector<std::size_t> counts;
    for (const auto& [gpu, peers] : slow) counts.push_back(peers.size());
    std::ranges::sort(counts);
    // Where every GPU has as many slow peers as the next, the machine is wired so.
    if (copies == 0 || (counts.front() == counts.back() && island.size() > 2)) return;
    const std::size_t pairs = island.size() * (island.size() - 1);
    if (3 * copies <= pairs || counts.back() + 1 == island.size()) {
      blame_fewest(slow, *best, island.size());
      return;
    }
    // In a mesh, the two ends of a lost link have one slow peer more than the rest.
    // A GPU that is already named has taken its links with it, and explains that too.
    if (!blamed_.empty()) return;
    for (const auto& [gpu, peers] : slow) {
      if (peers.size() <= counts[counts.size() / 2]) continue;
      blame(gpu, fault_if(island.size() >= 8 && fabric_->is_on_nvlink(best)),
            formatted("It reaches {} slowly, where others of its kind have {} such.",
                      count_of(peers.size(), "GPU"), counts[counts.size() / 2]));
    }
  }

  [[nodiscard]] bool is_slow(std::size_t from, std::size_t to, const Measurement* best) const {
    const Measurement* copy = fabric_->copy(from, to);
    return copy != nullptr && lags_behind(*copy, *best, other_path_share);
  }

  /// A GPU that several slow pairs have in common explains them. Of a single pair, either end may
  /// be at fault, and the sender is named.
  void blame_fewest(SlowPeers slow, const Measurement& best, std::size_t island_size) {
    const auto name = [&](std::size_t gpu, std::size_t peer) {
      const bool sends = is_slow(gpu, peer, &best);
      const Measurement& copy = *(sends ? fabric_->copy(gpu, peer) : fabric_->copy(peer, gpu));
      const bool proven = island_size >= 4 && !is_part_of_a_mesh() &&
                          (fabric_->is_on_nvlink(&best) || lags_behind(copy, best, 0.25));
      const std::size_t others = slow[gpu].size() - 1;
      blame(
          gpu, fault_if(proven),
          formatted("The copy {} {} gave {}, {} of the {} of other pairs{}.", sends ? "to" : "from",
                    fabric_->gpu(peer).spec().id, format_bandwidth(copy.figure()),
                    format_share(copy.figure() / best.figure()), format_bandwidth(best.figure()),
                    others > 0 ? formatted(", and it is slow with {} more", others) : ""));
    };
    while (true) {
      auto& [gpu, peers] = *std::ranges::max_element(
          slow, {}, [](const SlowPeers::value_type& entry) { return entry.second.size(); });
      if (peers.size() < 2) break;
      name(gpu, *peers.begin());
      for (const std::size_t peer : peers) slow[peer].erase(gpu);
      peers.clear();
    }
    for (const auto& [gpu, peers] : slow) {
      if (!peers.empty() && is_slow(gpu, *peers.begin(), &best)) name(gpu, *peers.begin());
    }
  }

  const Fabric* fabric_;
  std::vector<Findings>* findings_;
  std::set<std::size_t> blamed_;
};

/// Medians, with the better of two in the middle.
UsualFabric usual_among(const std::vector<const Fabric*>& alike) {
  std::vector<std::size_t> counts;
  std::vector<const Measurement*> bests;
  for (const Fabric* fabric : alike) {
    if (fabric->measured().empty()) continue;
    counts.push_back(count_on_nvlink(*fabric));
    bests.push_back(fabric->best());
  }
  if (bests.empty()) return {};
  std::ranges::sort(counts);
  std::ranges::sort(bests, {}, &Measurement::figure);
  // Where a third or more differ, the fleet holds two designs.
  const std::size_t third = bests.size() / 3;
  const Measurement* middle = bests[bests.size() / 2];
  const bool agree =
      counts[third] == counts[counts.size() / 2] && !lags_behind(*bests[third], *middle, 0.85);
  return {counts[counts.size() / 2], middle, bests.size() >= 3 && agree};
}

}  // namespace

void judge_pairs(const std::vector<Evidence>& devices, std::vector<Findings>& findings) {
  const std::vector<Fabric> fabrics = fabrics_of(devices);
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, std::vector<const Fabric*>> designs;
  for (const Fabric& fabric : fabrics) {
    const Evidence& first = fabric.gpu(0);
    designs[{first.kind, first.host_kind, fabric.measured().size()}].push_back(&fabric);
  }
  for (const auto& [design, alike] : designs) {
    const UsualFabric usual = usual_among(alike);
    for (const Fabric* fabric : alike) FabricJudge(*fabric, findings).judge(usual);
  }
}

}  // namespace gpudyno
