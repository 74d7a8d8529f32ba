// Runs collectives on chosen GPUs of any ranks, and never waits for ever.
#pragma once

#include <map>

#include "machine/benchmarks/collective/member.hpp"
#include "worker/cluster.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno {

/// Places in the list of all GPUs.
using GpuTeam = std::vector<std::size_t>;

struct TeamGpu {
  int rank = 0;
  std::string host;
  Spec spec;  ///< As its rank knows it.
  GpuRecords records;
};

struct TeamOutcome {
  Measurement measured;  ///< Without a host or a device. Its bytes are those of the bus bandwidth.
  GpuTeam died;
};

/// One rank's workers, by their GPUs' ids.
class RankMembers {
 public:
  /// Carries the orders out at the same time.
  std::vector<MemberReport> obey(const std::vector<MemberOrder>& orders);

 private:
  std::map<std::string, Supervisor> workers_;
};

/// What every rank but the leader does, until the leader's Teams ends.
void follow_team_orders(World& world);

class Teams {
 public:
  Teams(Cluster& cluster, bool quick);
  ~Teams();
  Teams(const Teams&) = delete;
  Teams& operator=(const Teams&) = delete;

  /// The whole CUDA GPUs of all ranks, each once.
  [[nodiscard]] const std::vector<TeamGpu>& gpus() const { return gpus_; }
  /// The teams share no GPU, and run at the same time.
  std::vector<TeamOutcome> run(const std::string& benchmark, const std::vector<GpuTeam>& teams);

 private:
  std::map<std::size_t, MemberReport> ask(const std::map<std::size_t, MemberOrder>& orders);
  [[nodiscard]] MemberOrder order_for(const std::string& benchmark, const GpuTeam& team,
                                      std::size_t place) const;

  World* world_;
  bool quick_;
  std::vector<TeamGpu> gpus_;
  RankMembers own_;
};

}  // namespace gpudyno
