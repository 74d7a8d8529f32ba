// What the rules look at, and how they report.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// A greater share of a rated limit is a fault in the measuring.
inline constexpr double most_of_a_limit = 1.03;

/// All that a Result holds on one device.
struct Evidence {
  const DeviceRecord* device = nullptr;
  Sensors sensors;                        ///< Empty throughout if it has none.
  std::vector<const Measurement*> timed;  ///< Without the candidates of a tuning.
  const Timeline* burn = nullptr;
  bool laptop = false;
  Criteria criteria;  ///< Those of its host.

  [[nodiscard]] const Spec& spec() const { return device->spec; }
  [[nodiscard]] bool is_gpu() const { return spec().gpu || spec().is_cuda(); }
  [[nodiscard]] bool accepts(std::string_view code) const;
  /// A laptop saves power in ways that would be defects in a server.
  [[nodiscard]] Severity unless_laptop(Severity severity) const {
    return laptop ? Severity::info : severity;
  }

  [[nodiscard]] bool has_other_users() const;
  [[nodiscard]] bool power_limit_is_lowered() const;
  [[nodiscard]] bool clock_is_lowered() const;
  [[nodiscard]] bool memory_clock_is_lowered() const;
  [[nodiscard]] bool link_is_degraded() const;
  /// For longer than the moment that a change of clock takes.
  [[nodiscard]] bool was_slowed_by(const std::string& reason) const;
  [[nodiscard]] double slowed_seconds(const std::string& reason) const;

  /// A fault with its likely cause, or a doubt if the GPU was not ours alone. `otherwise` is the
  /// cause to name if the sensors show none.
  [[nodiscard]] Finding slowness(const std::string& code, const std::string& evidence,
                                 const std::string& otherwise, const std::string& advice) const;
};

/// In the order of `result.devices`. It points into `result`.
std::vector<Evidence> gather_evidence(const Result& result);

/// Whether the GPU was not ours alone, so that slowness need not be its own.
bool was_shared(const Sensors& sensors);

/// Whether it speaks against the device.
inline bool is_spoiled(const Measurement& one) {
  return (one.status == Status::wrong || one.status == Status::failed) && !is_candidate(one);
}

/// A figure with its unit.
std::string describe_rate(const Measurement& one, double rate);

}  // namespace gpudyno
