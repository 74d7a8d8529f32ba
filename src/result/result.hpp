#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/sensors.hpp"
#include "core/spec.hpp"
#include "core/statistics.hpp"
#include "core/ulp.hpp"

namespace gpudyno {

inline constexpr int result_schema = 1;

enum class Status : std::uint8_t { ok, wrong, failed, skipped };
enum class Verdict : std::uint8_t { pass, fail, inconclusive };
/// A doubt makes the verdict inconclusive, and is shown and saved as a warning.
enum class Severity : std::uint8_t { info, warning, doubt, fault };
/// What to do about a host. Of several, the later one comes first: it may cure the others'
/// symptoms.
enum class Action : std::uint8_t { none, rerun, drain, reset, reboot, replace };
enum class LimitKind : std::uint8_t { rated, measured };
/// The figure that a measurement is about, and that its limit bounds.
enum class Metric : std::uint8_t { bandwidth, flops, latency };

using Value = std::variant<std::int64_t, double, std::string>;
using Params = std::map<std::string, Value>;

/// With host and device, a measurement's identity.
struct Subject {
  std::string benchmark;  ///< "group.name"
  std::string variant;
  Params params;

  [[nodiscard]] std::string group() const { return benchmark.substr(0, benchmark.find('.')); }
  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& param) const;
  /// Empty if there is no such param.
  [[nodiscard]] std::string text(const std::string& param) const;
  auto operator<=>(const Subject&) const = default;
};

struct Limit {
  double share = 0;
  double value = 0;
  LimitKind kind = LimitKind::rated;
  /// The factor by which `value` was raised, because the GPU ran above its rated clock.
  std::optional<double> boost;
};

/// What the compiler gave one thread of a kernel.
struct Resources {
  int registers = 0;
  std::uint64_t spill_bytes = 0;
  std::optional<double> occupancy;  ///< The share of an SM's threads that these leave room for.
};

struct Measurement {
  std::string host;
  std::string device;
  Subject subject;
  Status status = Status::ok;
  std::string reason;               ///< Unless ok; or what its check noticed on the way.
  std::optional<Estimate> seconds;  ///< Only if ok: the time for `bytes` and `flops`.
  std::uint64_t bytes = 0;
  std::uint64_t flops = 0;
  std::optional<std::uint64_t> moved_bytes;  ///< What the hardware fetches to deliver `bytes`.
  Metric metric = Metric::bandwidth;
  std::optional<Limit> limit;
  std::optional<UlpError> error;
  std::optional<Resources> resources;
  bool headline = false;         ///< It belongs on its device's first screen.
  std::optional<double> joules;  ///< What the whole device draws for `bytes` and `flops`.
  std::string library;           ///< The vendor's code that did the work, if any.
  std::optional<int> attempts;   ///< If it was timed again because it would have been a fault.

  /// These three need `seconds`.
  [[nodiscard]] double bandwidth() const;
  [[nodiscard]] double flop_rate() const;
  /// Bytes or operations per second, or seconds, as `metric` says.
  [[nodiscard]] double figure() const;
  /// Sets `limit` with the share of it that figure() reaches.
  void set_limit(double value, LimitKind kind);
};

using Measurements = std::vector<const Measurement*>;

/// A user's kernel: its failures and its speed say nothing of the GPU.
inline bool is_candidate(const Measurement& one) {
  return one.subject.benchmark.starts_with("tune.");
}

struct HostTopology {
  int packages = 0;
  int numa_nodes = 0;
  int cores = 0;
  int threads = 0;
  std::vector<int> allowed_threads;   ///< The operating system's numbers.
  std::optional<double> quota_cores;  ///< A cgroup's limit on processor time.
};

/// What the user said of the machines. It is saved, so that judging afresh gives the same verdict.
struct Criteria {
  std::optional<int> gpus;  ///< On each host.
  std::optional<int> hosts;
  std::vector<std::string> accepted;

  bool operator==(const Criteria&) const = default;
};

/// A GPU that its host's action is about.
struct BlamedGpu {
  std::string device;
  std::string serial;
  std::string pci_address;
};

struct Host {
  std::string name;
  std::optional<HostTopology> topology;
  std::map<std::string, std::string> versions;
  std::vector<Problem> problems;  ///< Back ends that gave no device.
  std::optional<bool> laptop;
  /// What was said of this host, in a merged result whose files differ in that.
  std::optional<Criteria> criteria;

  Verdict verdict = Verdict::inconclusive;
  Action action = Action::none;
  std::string cause;  ///< The code of the finding that calls for the action.
  std::vector<BlamedGpu> blamed;
};

struct DeviceRecord {
  std::string host;
  Spec spec;
  std::vector<Problem> problems;  ///< Why some or all of its measurements could not run.
  std::optional<Sensors> sensors;
  std::optional<Verdict> verdict;  ///< Empty if nothing was asked of it.
  std::optional<bool> passive;     ///< True if it was only to be read, and not measured.
};

struct Finding {
  std::string code;
  Severity severity = Severity::info;
  std::string message;  ///< The evidence, and the likely cause.
  std::string advice;   ///< The next step.
  std::string host;
  std::string device;
  bool accepted = false;         ///< It would have counted, but for --accept.
  std::optional<Action> action;  ///< Of a fault or a doubt. A rule may leave it to the code.
};

using Findings = std::vector<Finding>;

/// The stretch of a burn that ends at `seconds`.
struct TimelinePoint {
  double seconds = 0;
  std::optional<double> flop_rate;  ///< Empty if a GEMM was wrong.
  Reading reading;
};

/// One device's burn.
struct Timeline {
  std::string host;
  std::string device;
  std::uint64_t rounds = 0;
  std::uint64_t memory_bytes = 0;  ///< Under the pattern test.
  double memory_passes = 0;
  std::vector<TimelinePoint> points;
};

/// One sentence on what a group's figures mean.
struct Note {
  std::string host;
  std::string device;
  std::string group;
  std::string text;
};

/// How a tuning run's winner fared in one of the referee's trials.
struct TrialRecord {
  std::string trial;  ///< Such as "other data".
  std::string data;   ///< Its size and inputs.
  bool passed = true;
  std::string excuse;  ///< Unless passed.
};

/// One run of `tune`. Its configurations are the device's measurements of `benchmark`.
struct Tuning {
  std::string host;
  std::string device;
  std::string benchmark;
  Params size;
  std::uint64_t configurations = 0;  ///< That are valid, tried or not.
  std::uint64_t resumed = 0;         ///< That an earlier, interrupted command had tried.
  /// "verified" against a reference, or "agrees with the baseline".
  std::string check;
  std::string weakness;  ///< Why that says little of much of an output, or empty.
  std::vector<TrialRecord> trials;
  std::string outvoted;  ///< Why the baseline is not trusted, so that none wins; or empty.
  std::optional<Subject> baseline;
  std::optional<Subject> winner;
  std::vector<Subject> ties;
  std::optional<double> gain;               ///< The baseline's time over the winner's.
  std::optional<double> reference_seconds;  ///< Of a Python reference, timed beside the kernel.
  std::optional<double> memory_limit;       ///< Measured, in bytes per second.
  std::optional<double> arithmetic_limit;   ///< Measured, in operations per second.
  std::optional<double> tensor_limit;       ///< Rated, if the winner uses tensor cores.
  std::string flags;                        ///< The winner's macros, for a shell.
  std::string rerun;                        ///< The command that runs the winner alone.

  [[nodiscard]] bool holds(const Measurement& one) const {
    return one.subject.benchmark == benchmark && one.device == device && one.host == host;
  }
};

struct Result {
  std::string version;
  std::string command;
  std::string started;  ///< ISO 8601, UTC.
  bool complete = true;
  Verdict verdict = Verdict::inconclusive;
  std::vector<std::string> series;  ///< The benchmarks that ran in full and are shown as tables.
  std::vector<Host> hosts;
  std::vector<DeviceRecord> devices;
  std::vector<Measurement> measurements;
  std::vector<Tuning> tunings;
  std::vector<Timeline> timelines;
  Criteria criteria;
  std::vector<Note> notes;
  Findings findings;
};

/// Offered often while a command runs. It calls its argument when it wants the Result so far.
using SaveProgress = std::function<void(const std::function<Result()>& so_far)>;

/// An empty Result stamped with this version and the present time.
Result start_result(const std::string& command);

std::string to_string(const Value& value);
/// "memory.copy vector bytes=1024"
std::string to_string(const Subject& subject);

/// What stands in place of a figure: "N/A", "WRONG" or "FAILED".
std::string describe_status(Status status);

/// Each device's measurements, in the order of `result.devices`.
std::vector<Measurements> measurements_by_device(const Result& result);

}  // namespace gpudyno
