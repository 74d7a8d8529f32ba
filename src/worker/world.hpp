#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "worker/launcher.hpp"

namespace gpudyno {

/// The ranks of a job, and messages between them. A rank that waits sleeps: MPI's own calls would
/// spin on a core that another rank is measuring.
class World {
 public:
  using Deadline = std::chrono::steady_clock::time_point;
  /// When to give up on ranks that may still have this much work: five minutes after that.
  static Deadline patience_beyond(std::chrono::duration<double> work);

  /// Joins the launcher's other tasks through MPI if it can. Otherwise it has one rank.
  explicit World(const Launch& launch);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// Why the launcher's other tasks are out of reach. Empty if they are not, or there are none.
  [[nodiscard]] const std::string& why_apart() const { return why_apart_; }

  void send(int to, const std::string& message) const;
  /// A rank that misses the deadline is lost: its messages are empty from then on, and it gets
  /// none.
  [[nodiscard]] std::string receive(int from, Deadline deadline = Deadline::max()) const;
  [[nodiscard]] bool is_lost(int rank) const { return lost_.contains(rank); }

  /// Every rank calls these. Rank 0 gets each rank's message, or gives each its own.
  [[nodiscard]] std::vector<std::string> gather(std::string message,
                                                Deadline deadline = Deadline::max()) const;
  [[nodiscard]] std::string scatter(const std::vector<std::string>& messages) const;

  /// Every rank calls it, after its last message. A rank that ends without it ends the whole job.
  void leave();

 private:
  struct Module;

  std::unique_ptr<Module> module_;
  int rank_ = 0;
  int size_ = 1;
  std::string why_apart_;
  mutable std::map<int, std::shared_ptr<std::string>> lost_;  ///< With a message that is stuck.
};

}  // namespace gpudyno
