// What a GPU's sensors showed. Whatever it does not report stays empty: unknown is not zero.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/spec.hpp"

namespace gpudyno {

/// What we are doing to a GPU. An idle link drops to generation 1, so it counts only in traffic.
/// A capped clock counts only in arithmetic, which is all that it excuses.
enum class Load : std::uint8_t { none, work, traffic, arithmetic };

/// The reasons for which a GPU holds its clock down.
namespace slowdown {
inline constexpr const char* power_cap = "power-cap";
inline constexpr const char* thermal = "thermal";
inline constexpr const char* hardware = "hardware";
inline constexpr const char* hardware_thermal = "hardware-thermal";
inline constexpr const char* power_brake = "power-brake";
inline constexpr const char* board_limit = "board-limit";
/// The highest voltage that the chip is allowed: what holds a sound GPU at the top of its boost.
inline constexpr const char* reliability = "reliability";
}  // namespace slowdown

/// Whether a reason holds a sound GPU under full load too.
inline bool is_usual_slowdown(const std::string& reason) {
  return reason == slowdown::power_cap || reason == slowdown::reliability;
}

/// One moment, or the mean of a stretch of time.
struct Reading {
  std::optional<double> clock_hz;
  std::optional<double> watts;
  std::optional<double> celsius;
  std::vector<std::string> slowed_by;
};

/// The means of what is known, and every reason that occurs.
Reading mean_of(const std::vector<Reading>& readings);

/// One PCIe link on the way from a GPU to its root port, and what each of its ends can do.
struct Hop {
  std::string device;  ///< The address of the lower end: the GPU, or a switch.
  std::string port;
  Link link;  ///< The best under traffic.
  Link device_best;
  Link port_best;
};

/// The bytes per second that the narrowest of them carries. Infinite if there are none.
double narrowest_of(const std::vector<Hop>& hops);

/// An error report of NVIDIA's driver.
struct Xid {
  int code = 0;
  std::optional<double> seconds_before;  ///< The command. Empty if it came while that ran.
};

/// What the driver keeps on a GPU. Reading it needs no load. Counts are since the driver loaded.
struct GpuRecords {
  std::vector<Xid> xids;  ///< The latest of each code.
  std::optional<bool> kernel_log_read;
  std::optional<int> recovery_action;  ///< As NVML numbers them: 0 is none.

  std::optional<bool> ecc_off;
  std::optional<std::uint64_t> corrected_errors;
  std::optional<std::uint64_t> lifetime_corrected_errors;
  std::optional<std::uint64_t> lifetime_uncorrected_errors;
  std::optional<bool> sram_threshold_exceeded;
  std::optional<int> banks_without_spare;
  std::optional<bool> repair_pending;

  std::optional<int> idle_link_width;
  std::optional<double> nvlink_bandwidth;  ///< Each way, over the links that are up.
  std::optional<std::uint64_t> nvlink_errors;
  std::optional<std::uint64_t> nvlink_recoveries;
  std::optional<bool> fabric_ready;  ///< Empty if the GPU belongs to no fabric.
  std::optional<bool> fabric_degraded;

  std::optional<double> celsius;
  std::optional<double> memory_celsius;
  std::optional<double> memory_limit_celsius;
  std::vector<std::string> slowed_by;  ///< When it was read.
  std::map<std::string, double> slowed_seconds;
};

/// Whatever either shows to be wrong stays visible.
void merge_records(GpuRecords& kept, const GpuRecords& more);

/// Everything seen of a GPU before, during and after a command's load.
struct Sensors {
  GpuRecords records;
  double load_seconds = 0;
  std::optional<double> highest_clock_hz;
  std::optional<double> lowest_clock_hz;
  std::optional<double> capped_clock_hz;  ///< The lowest at which the power cap held it.
  std::optional<double> highest_memory_clock_hz;
  std::optional<double> highest_watts;
  std::optional<double> highest_celsius;
  std::map<std::string, double> slowed_seconds;  ///< For every reason, or empty.

  std::optional<double> power_limit_watts;  ///< The highest: a laptop's moves.
  std::optional<double> default_power_limit_watts;
  std::optional<Link> link;           ///< The best under traffic.
  std::optional<int> gpu_generation;  ///< What the GPU could do in a better slot.
  std::vector<Hop> hops;              ///< The GPU's own first. Empty where Linux does not tell.
  std::optional<int> nvlinks_up;

  std::optional<bool> lost;  ///< These two are set only once NVML has said so.
  std::optional<bool> reset_required;
  std::optional<std::uint64_t> earlier_uncorrected_errors;  ///< Since the driver loaded.
  std::optional<std::uint64_t> new_corrected_errors;
  std::optional<std::uint64_t> new_uncorrected_errors;
  std::optional<std::uint64_t> new_replays;
  std::optional<bool> remap_pending;
  std::optional<bool> remap_failed;

  std::optional<int> other_processes;
  std::optional<double> busy_before;  ///< The share of time, before we gave it any work.
  std::optional<bool> mig;
  std::optional<bool> mps;
};

/// An empty `kept` takes the value; an empty `value` changes nothing.
template <typename T>
void keep_highest(std::optional<T>& kept, const std::optional<T>& value) {
  if (value && (!kept || *kept < *value)) kept = value;
}

template <typename T>
void keep_lowest(std::optional<T>& kept, const std::optional<T>& value) {
  if (value && (!kept || *value < *kept)) kept = value;
}

}  // namespace gpudyno
