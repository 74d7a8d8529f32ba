// How the leader of a hybrid job has every rank's worker do a step.
#pragma once

#include <string>
#include <vector>

#include "machine/benchmarks/hybrid/team.hpp"
#include "worker/cluster.hpp"
#include "worker/serve.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno {

/// Thrown on the leader for a step that went wrong on some rank.
struct RankError : Error {
  RankError(Kind kind, const std::string& message, int failed)
      : Error(kind, message), rank(failed) {}

  int rank;
};

/// The leader's side. Each call returns when all ranks are done.
class HybridOrders {
 public:
  explicit HybridOrders(Cluster& cluster);

  /// Each rank's GPUs, by its own ids.
  [[nodiscard]] const std::vector<std::vector<Spec>>& gpus() const { return gpus_; }

  /// `measured` tells each GPU's best core.
  void hire(const hybrid::HybridJob& job, const Result& measured);
  /// `rows` and the seconds have an entry for rank 0's CPU, each of its GPUs, rank 1's CPU and so
  /// on.
  void prepare(const std::string& variant, const std::vector<std::uint64_t>& rows);
  std::vector<double> run(const std::string& variant);
  std::vector<hybrid::Audit> audit(const std::string& variant, std::uint64_t stride);
  void dismiss();

 private:
  std::vector<Json> give(const std::function<Json(std::size_t rank)>& order_for);

  Cluster* cluster_;
  std::vector<std::vector<Spec>> gpus_;
  Supervisor supervisor_;
};

/// The other ranks' side. Returns when they are dismissed.
void follow_hybrid_orders(World& world);

/// The worker's side.
Job hybrid_job();

}  // namespace gpudyno
