#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "core/handle.hpp"
#include "result/result.hpp"
#include "worker/rank_assignment.hpp"
#include "worker/world.hpp"

namespace gpudyno {

/// Turns a command for one machine into one for all the hosts of a launcher's job. Without a
/// launcher it adds nothing. Every rank makes the same calls.
class Cluster {
 public:
  /// How the ranks of one host, which may each see other GPUs, share it.
  enum class Sharing : std::uint8_t { in_turns, at_once };
  /// Measures the devices with these ids; with none, the usual ones.
  using Measure = std::function<Result(const std::vector<std::string>& devices)>;

  Cluster() : launch_(read_launch()), world_(launch_) {}

  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] World& world() { return world_; }
  /// Whether this rank gets the Result. Each of several tasks without MPI gets its own.
  [[nodiscard]] bool leads() const { return world_.rank() == 0; }
  /// On the leader, after measure().
  [[nodiscard]] const std::vector<RankView>& ranks() const { return ranks_; }

  /// Runs `step` on the leader alone. If that throws, all leave the world, and the others get
  /// false.
  bool agree(const std::function<void()>& step);

  /// Measures each device of each host once, and gives the leader all the evidence, unjudged. What
  /// goes wrong on a host becomes its problem; bad usage is thrown on the leader, and the others
  /// then get nothing instead of an empty Result.
  std::optional<Result> measure(const std::string& command, const std::vector<std::string>& wanted,
                                Sharing sharing, const Measure& measure);
  /// The last step of that: merges each rank's part on the leader. The others may have so much
  /// `work` left; a rank that is silent for long after that becomes its host's problem.
  std::optional<Result> collect(Result part, std::chrono::duration<double> work = {});

 private:
  Result measure_alone(const std::vector<std::string>& wanted, const Measure& measure);
  void note_binding(Host& host, std::size_t own_threads) const;

  Launch launch_;
  World world_;
  std::vector<RankView> ranks_;
  Handle<FILE*> turn_;  ///< Among the tasks of a host that have no MPI.
};

}  // namespace gpudyno
