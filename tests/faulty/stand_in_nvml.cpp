// A libnvidia-ml.so.1 with one healthy GPU. STAND_IN_NVML changes what it reports: "width=8
// reasons=64". A value of -1 is not supported, and "all=-1" makes that the default.
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace {

constexpr int not_supported = 3;

std::int64_t setting(const std::string& name, std::int64_t otherwise) {
  const char* given = std::getenv("STAND_IN_NVML");
  const std::string all = " " + std::string(given != nullptr ? given : "");
  const std::size_t at = all.find(" " + name + "=");
  return at == std::string::npos ? otherwise : std::stoll(all.substr(at + name.size() + 2));
}

template <typename T>
int answer(T* place, const std::string& name, std::int64_t healthy) {
  const std::int64_t value = setting(name, setting("all", healthy));
  if (value < 0) return not_supported;
  *place = static_cast<T>(value);
  return 0;
}

/// Errors from before the run are not new ones.
template <typename T>
int counter(T* place, const std::string& name, std::atomic<int>& calls) {
  const int status = answer(place, name, 0);
  if (status == 0) *place = 7 + (calls++ > 0 ? *place : 0);
  return status;
}

bool old_driver() { return setting("old", 0) != 0; }

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByUUID(const char*, void**) { return 0; }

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
  return counter(count, "replays", calls);
}

int nvmlDeviceGetTotalEccErrors(void*, int uncorrected, int, std::uint64_t* count) {
  static std::atomic<int> calls[2];
  return counter(count, uncorrected != 0 ? "uncorrected" : "corrected", calls[uncorrected]);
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
