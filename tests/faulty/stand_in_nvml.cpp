// A libnvidia-ml.so.1 with one healthy GPU. STAND_IN_NVML changes what it reports: "width=8
// reasons=64". A value of -1 is not supported, and "all=-1" makes that the default.
// "status=15" is the answer to every reading, and "lookup=15" to the search for the GPU.
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>

namespace {

constexpr int not_supported = 3;
constexpr int not_found = 6;

std::int64_t setting(const std::string& name, std::int64_t otherwise) {
  const char* given = std::getenv("STAND_IN_NVML");
  const std::string all = " " + std::string(given != nullptr ? given : "");
  const std::size_t at = all.find(" " + name + "=");
  return at == std::string::npos ? otherwise : std::stoll(all.substr(at + name.size() + 2));
}

template <typename T>
int answer(T* place, const std::string& name, std::int64_t healthy) {
  if (const std::int64_t status = setting("status", 0)) return static_cast<int>(status);
  const std::int64_t value = setting(name, setting("all", healthy));
  if (value < 0) return not_supported;
  *place = static_cast<T>(value);
  return 0;
}

/// Errors from before the run are not new ones.
template <typename T>
int counter(T* place, const std::string& name, std::int64_t earlier, std::atomic<int>& calls) {
  const int status = answer(place, name, 0);
  if (status == 0) *place = static_cast<T>(earlier) + (calls++ > 0 ? *place : 0);
  return status;
}

bool old_driver() { return setting("old", 0) != 0; }

}  // namespace

struct FieldValue {
  unsigned field;
  unsigned scope;
  std::int64_t timestamp;
  std::int64_t latency;
  int type;
  int status;
  std::uint64_t value;
};

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByUUID(const char* uuid, void**) {
  if (std::string(uuid).starts_with("MIG-") && setting("mig", 0) <= 0) return not_found;
  return static_cast<int>(setting("lookup", 0));
}
int nvmlDeviceGetHandleByPciBusId_v2(const char*, void**) {
  return static_cast<int>(setting("lookup", 0));
}

/// The GPU has 18 links. The first sleeps, and those from the number "nvlinks" on are down.
int nvmlDeviceGetFieldValues(void*, int count, FieldValue* values) {
  for (FieldValue& one : std::span(values, count)) {
    unsigned up = 0;
    one.status = one.field == 165 && one.scope < 18 ? answer(&up, "nvlinks", 18) : not_supported;
    one.value = one.scope >= up ? 0 : 1 + static_cast<int>(one.scope == 0);
  }
  return 0;
}

int nvmlDeviceGetClockInfo(void*, int which, unsigned* megahertz) {
  if (setting("crash", 0) != 0) std::abort();
  return which == 1 ? answer(megahertz, "clock", 1980) : answer(megahertz, "memory-clock", 2619);
}

int nvmlDeviceGetPowerUsage(void*, unsigned* milliwatts) {
  return answer(milliwatts, "power", 650000);
}
int nvmlDeviceGetEnforcedPowerLimit(void*, unsigned* milliwatts) {
  return answer(milliwatts, "limit", 700000);
}
int nvmlDeviceGetPowerManagementDefaultLimit(void*, unsigned* milliwatts) {
  return answer(milliwatts, "default", 700000);
}

int nvmlDeviceGetTemperatureV(void*, int* query) {
  return old_driver() ? not_supported : answer(query + 2, "celsius", 61);
}
int nvmlDeviceGetTemperature(void*, int, unsigned* celsius) {
  return old_driver() ? answer(celsius, "celsius", 61) : not_supported;
}
int nvmlDeviceGetCurrentClocksEventReasons(void*, std::uint64_t* bits) {
  return old_driver() ? not_supported : answer(bits, "reasons", 0);
}
int nvmlDeviceGetCurrentClocksThrottleReasons(void*, std::uint64_t* bits) {
  return old_driver() ? answer(bits, "reasons", 0) : not_supported;
}

int nvmlDeviceGetCurrPcieLinkGeneration(void*, int* value) {
  return answer(value, "generation", 5);
}
int nvmlDeviceGetCurrPcieLinkWidth(void*, int* value) { return answer(value, "width", 16); }
int nvmlDeviceGetMaxPcieLinkGeneration(void*, int* value) { return answer(value, "slot", 5); }
int nvmlDeviceGetMaxPcieLinkWidth(void*, int* value) { return answer(value, "slot-width", 16); }
int nvmlDeviceGetGpuMaxPcieLinkGeneration(void*, int* value) { return answer(value, "card", 5); }

int nvmlDeviceGetPcieReplayCounter(void*, unsigned* count) {
  static std::atomic<int> calls;
  return counter(count, "replays", 7, calls);
}

int nvmlDeviceGetTotalEccErrors(void*, int uncorrected, int, std::uint64_t* count) {
  static std::atomic<int> calls[2];
  if (uncorrected == 0) return counter(count, "corrected", 7, calls[0]);
  return counter(count, "uncorrected", setting("earlier", 0), calls[1]);
}

int nvmlDeviceGetRemappedRows(void*, unsigned*, unsigned*, unsigned* pending, unsigned* failed) {
  return old_driver() ? not_supported : answer(pending, "pending", 0) | answer(failed, "failed", 0);
}
int nvmlDeviceGetRetiredPagesPendingStatus(void*, unsigned* pending) {
  return old_driver() ? answer(pending, "pending", 0) : not_supported;
}

int nvmlDeviceGetUtilizationRates(void*, unsigned* percents) { return answer(percents, "busy", 0); }
int nvmlDeviceGetMigMode(void*, unsigned* mode, unsigned*) { return answer(mode, "mig", 0); }

int nvmlDeviceGetComputeRunningProcesses_v3(void*, unsigned* count, void*) {
  // gpudyno's own context comes after its first look.
  static std::atomic<int> calls;
  const int status = answer(count, "processes", 0);
  if (status == 0 && calls++ > 0) ++*count;
  return status;
}
int nvmlDeviceGetMPSComputeRunningProcesses_v3(void*, unsigned* count, void*) {
  return answer(count, "mps", 0);
}
}
