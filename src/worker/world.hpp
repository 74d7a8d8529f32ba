#pragma once

#include <memory>
#include <string>
#include <vector>

#include "worker/launcher.hpp"

namespace gpudyno {

/// The ranks of a job, and messages between them. A rank that waits sleeps: MPI's own calls would
/// spin on a core that another rank is measuring.
class World {
 public:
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
  [[nodiscard]] std::string receive(int from) const;

  /// Every rank calls these. Rank 0 gets each rank's message, or gives each its own.
  [[nodiscard]] std::vector<std::string> gather(std::string message) const;
  [[nodiscard]] std::string scatter(const std::vector<std::string>& messages) const;

  /// Every rank calls it, after its last message. A rank that ends without it ends the whole job.
  void leave();

 private:
  struct Module;

  std::unique_ptr<Module> module_;
  int rank_ = 0;
  int size_ = 1;
  std::string why_apart_;
};

}  // namespace gpudyno
