#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/burn/jobs.hpp"

namespace gpudyno {

/// Turns one device's batches and readings into its timeline and its measurements.
class BurnLog {
 public:
  BurnLog(const DeviceRecord& device, BurnPlan plan);

  void add(const Batch& batch);
  /// Returns the point for what has come since the last call, if any batch has.
  std::optional<TimelinePoint> mark(const Reading& reading);
  [[nodiscard]] double seconds() const { return seconds_; }
  [[nodiscard]] bool any_wrong() const;

  /// `fault` is what ended the burn early, if anything did.
  void add_to(Result& result, const std::optional<Fault>& fault, bool planted) const;

 private:
  /// What has come since a point in time.
  struct Stretch {
    double seconds = 0;
    double gemm_seconds = 0;  ///< Without the interludes.
    double flops = 0;
    bool wrong = false;
    std::vector<Reading> readings;
  };

  struct InterludeLog {
    Interlude latest;
    std::vector<double> seconds;
    std::uint64_t faults = 0;
    std::string first_fault;
  };

  [[nodiscard]] TimelinePoint point_of(const Stretch& stretch) const;

  BurnPlan plan_;
  Timeline timeline_;
  Stretch unshown_;
  Stretch unrecorded_;
  double seconds_ = 0;
  std::vector<double> round_seconds_;
  std::vector<double> step_seconds_;
  std::uint64_t wrong_rounds_ = 0;
  std::uint64_t wrong_batches_ = 0;
  double first_wrong_round_at_ = 0;
  std::string first_wrong_byte_;
  std::map<Subject, InterludeLog> interludes_;
};

}  // namespace gpudyno
