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

/// How much speaks against a GPU that is slow.
enum class Shortfall : std::uint8_t {
  explicable,  ///< A sound design can be this slow: a warning.
  proven,      ///< Better was possible: a fault, but on a laptop.
  gross,       ///< A fault anywhere.
};

/// No mode for saving power leaves less than this share of a clock.
inline constexpr double gross_share = 0.15;

/// Under this share of its limit a GPU is not held back by power, whatever it claims. The reading
/// is a second's mean, and a module's limit covers its CPU too, so a true cap may show well
/// under 1.
inline constexpr double least_capped_power = 0.6;

/// All that a Result holds on one device.
struct Evidence {
  const DeviceRecord* device = nullptr;
  const Host* host = nullptr;
  Sensors sensors;                        ///< Empty throughout if it has none.
  std::vector<const Measurement*> timed;  ///< Without the candidates of a tuning.
  const Timeline* burn = nullptr;
  bool laptop = false;
  Criteria criteria;          ///< Those of its host.
  std::size_t kind = 0;       ///< Equal for devices of equal specification, on any host.
  std::size_t host_kind = 0;  ///< Equal for hosts with the same sockets and cores.
  int usual_link_width = 0;   ///< Of its kind in such slots and hosts: the median under traffic.

  [[nodiscard]] const Spec& spec() const { return device->spec; }
  [[nodiscard]] bool is_gpu() const { return spec().gpu || spec().is_cuda(); }
  [[nodiscard]] bool accepts(std::string_view code) const;
  /// A laptop saves power in ways that would be defects in a server.
  [[nodiscard]] Severity unless_laptop(Severity severity) const {
    return laptop ? Severity::info : severity;
  }

  [[nodiscard]] bool has_hbm() const { return spec().memory_bus_bits.value_or(0) >= 1024; }
  [[nodiscard]] bool has_far_memory() const {
    return host->topology && host->topology->numa_nodes > 1;
  }
  /// Whether the floors were measured on GPUs like it. For the others they are an expectation.
  [[nodiscard]] bool has_proven_floors() const;

  [[nodiscard]] bool has_other_users() const;
  [[nodiscard]] bool power_limit_is_lowered() const;
  [[nodiscard]] bool clock_is_lowered() const;
  [[nodiscard]] bool memory_clock_is_lowered() const;
  [[nodiscard]] std::optional<double> share_of_power_limit(std::optional<double> watts) const;
  /// The lowest share of its rated clock that its power limit can explain.
  [[nodiscard]] double least_capped_share() const;
  /// Bytes per second through the narrowest link that is known on its way to the host.
  [[nodiscard]] std::optional<double> path_bandwidth() const;
  /// For longer than the moment that a change of clock takes.
  [[nodiscard]] bool was_slowed_by(const std::string& reason) const;
  [[nodiscard]] double slowed_seconds(const std::string& reason) const;

  /// A finding with its likely cause, or a doubt if the GPU was not ours alone. `otherwise` is the
  /// cause to name if the sensors show none.
  [[nodiscard]] Finding slowness(const std::string& code, Shortfall shortfall,
                                 const std::string& evidence, const std::string& otherwise,
                                 const std::string& advice) const;
};

/// In the order of `result.devices`. It points into `result`.
std::vector<Evidence> gather_evidence(const Result& result);

/// Whether the GPU was not ours alone, so that slowness need not be its own.
bool was_shared(const Sensors& sensors);

/// Whether a rate is under this share of another, and by more than their noise.
bool lags_behind(const Measurement& one, const Measurement& other, double share);

/// Whether it speaks against the device.
inline bool is_spoiled(const Measurement& one) {
  return (one.status == Status::wrong || one.status == Status::failed) && !is_candidate(one);
}

/// A figure with its unit.
std::string describe_rate(const Measurement& one, double rate);

}  // namespace gpudyno
