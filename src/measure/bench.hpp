// The measuring protocol, as a group of benchmarks sees it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "measure/case.hpp"
#include "measure/seeded_data.hpp"
#include "measure/stopping.hpp"

namespace gpudyno {

/// What to measure of one group on one device.
struct Assignment {
  std::vector<std::string> benchmarks;
  std::vector<std::string> series;  ///< Those that run in full, not just for their headline.
  bool quick = false;
  std::vector<Spec> gpus;     ///< All that this run measures.
  std::vector<Subject> done;  ///< Recorded before a fault ended an earlier worker.
  /// The user's own sizes for the GEMM, as `m`, `n` and `k`.
  std::vector<Params> sizes;
};

/// Hears what the protocol does.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Until the next call, a crash or a hang is this case's. Null: no case is running.
  virtual void running(const Case* current) = 0;
  virtual void record(const Measurement& measurement) = 0;
};

class Bench {
 public:
  Bench(Device& device, Assignment assignment, Observer& observer);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const Spec& spec() const { return device_->spec(); }
  [[nodiscard]] Queue& queue() const { return *queue_; }
  SeededData& data();

  [[nodiscard]] bool wants(const std::string& benchmark) const;
  [[nodiscard]] bool series(const std::string& benchmark) const;
  [[nodiscard]] const Effort& effort() const { return effort_; }
  [[nodiscard]] bool quick() const { return assignment_.quick; }
  [[nodiscard]] const std::vector<Spec>& gpus() const { return assignment_.gpus; }
  [[nodiscard]] const std::vector<Params>& sizes() const { return assignment_.sizes; }

  /// Checks each case, then times the right ones in shuffled, interleaved rounds. A case that
  /// throws an unsupported, unavailable or out_of_memory Error is skipped with that reason.
  /// Any other exception leaves the device in doubt, and passes through.
  void measure(const std::vector<Case>& cases) { measure(cases, effort_); }
  /// For a group that has its own budget of time.
  void measure(const std::vector<Case>& cases, const Effort& effort);
  void skip(const Subject& subject, const std::string& reason);

 private:
  [[nodiscard]] bool done(const Subject& subject) const;

  Device* device_;
  Assignment assignment_;
  Observer* observer_;
  Effort effort_;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<SeededData> data_;
};

}  // namespace gpudyno
