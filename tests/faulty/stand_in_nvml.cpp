// A libnvidia-ml.so.1 with healthy H100s behind NVSwitches. STAND_IN_NVML changes what it reports:
// "gpus=8 width=8 3:reasons=64", where "3:" is for one GPU alone. A value of -1 is not supported,
// and "all=-1" makes that the default. "status=15" is the answer to every reading, "lookup=15" to
// the search for a GPU, and "hang=1" makes a reading take ten seconds.
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>
#include <string>

#include "device/nvml_layouts.hpp"

namespace {

namespace nvml = gpudyno::nvml;

constexpr int not_supported = 3;
constexpr int not_found = 6;
constexpr int timed_out = 10;
constexpr int wrong_version = 25;
constexpr unsigned first_bus = 0xc0;

/// A handle is the address of an element.
std::array<char, 64> handles;

unsigned index_of(void* gpu) {
  return gpu == nullptr ? 0 : static_cast<char*>(gpu) - handles.data();
}

std::int64_t setting(void* gpu, const std::string& name, std::int64_t otherwise) {
  const char* given = std::getenv("STAND_IN_NVML");
  const std::string all = " " + std::string(given != nullptr ? given : "");
  for (const std::string& key : {std::to_string(index_of(gpu)) + ":" + name, name}) {
    const std::size_t at = all.find(" " + key + "=");
    if (at != std::string::npos) return std::stoll(all.substr(at + key.size() + 2));
  }
  return otherwise;
}

template <typename T>
int answer(void* gpu, T* place, const std::string& name, std::int64_t healthy) {
  if (const std::int64_t status = setting(gpu, "status", 0)) return static_cast<int>(status);
  const std::int64_t value = setting(gpu, name, setting(gpu, "all", healthy));
  if (value < 0) return not_supported;
  *place = static_cast<T>(value);
  return 0;
}

/// Errors from before the run are not new ones.
template <typename T>
int counter(void* gpu, T* place, const std::string& name, std::int64_t earlier, int& calls) {
  const int status = answer(gpu, place, name, 0);
  if (status == 0) *place = static_cast<T>(earlier) + (calls++ > 0 ? *place : 0);
  return status;
}

bool old_driver(void* gpu) { return setting(gpu, "old", 0) != 0; }

template <typename Layout>
int versioned(void* gpu, const Layout* query, unsigned version, auto* place, const char* name,
              std::int64_t healthy) {
  if (query->version != nvml::version_of<Layout>(version)) return wrong_version;
  return old_driver(gpu) ? not_supported : answer(gpu, place, name, healthy);
}

int text(void* gpu, char* place, unsigned length, const std::string& value) {
  int known = 0;
  const int status = answer(gpu, &known, "text", 1);
  if (status == 0) std::snprintf(place, length, "%s", value.c_str());
  return status;
}

int find(unsigned index, void** gpu) {
  *gpu = &handles.at(index);
  return static_cast<int>(setting(*gpu, "lookup", 0));
}

/// It has 18 links. The first sleeps, and those from the number "nvlinks" on are down.
int link_state(void* gpu, unsigned link, std::uint64_t* state) {
  unsigned up = 0;
  const int status = link < 18 ? answer(gpu, &up, "nvlinks", 18) : not_supported;
  *state = link >= up ? 0 : 1 + static_cast<int>(link == 0);
  return status;
}

int read_field(void* gpu, nvml::FieldValue& one) {
  static const std::map<unsigned, std::pair<const char*, std::int64_t>> known{
      {82, {"memory-celsius", 48}},   {161, {"nvlink-replays", 2}}, {162, {"nvlink-recoveries", 0}},
      {164, {"nvlink-speed", 25000}}, {230, {"recovery", 0}},       {269, {"hot-ns", 0}},
      {270, {"overheated-ns", 0}},    {271, {"braked-ns", 0}}};
  one.type = 3;
  if (old_driver(gpu)) return not_supported;
  if (one.field == 165) return link_state(gpu, one.scope, &one.bits);
  if (!known.contains(one.field)) return not_supported;
  return answer(gpu, &one.bits, known.at(one.field).first, known.at(one.field).second);
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  if (setting(nullptr, "slow-start", 0) != 0) sleep(10);
  return static_cast<int>(setting(nullptr, "init", 0));
}
int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = setting(nullptr, "gpus", 1);
  return 0;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** gpu) { return find(index, gpu); }
int nvmlDeviceGetHandleByUUID(const char* uuid, void** gpu) {
  if (std::string(uuid).starts_with("MIG-") && setting(nullptr, "mig", 0) <= 0) return not_found;
  return find(0, gpu);
}
/// A real GPU's address stands for the first.
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** gpu) {
  const unsigned index = std::stoul(address + 5, nullptr, 16) - first_bus;
  return find(index < setting(nullptr, "gpus", 1) ? index : 0, gpu);
}

int nvmlDeviceGetName(void* gpu, char* name, unsigned length) {
  return text(gpu, name, length, "NVIDIA H100 80GB HBM3");
}
int nvmlDeviceGetUUID(void* gpu, char* uuid, unsigned length) {
  return text(gpu, uuid, length,
              "GPU-00000000-0000-0000-0000-00000000000" + std::to_string(index_of(gpu)));
}
int nvmlDeviceGetSerial(void* gpu, char* serial, unsigned length) {
  return text(gpu, serial, length, std::to_string(1650000000100 + index_of(gpu)));
}
int nvmlDeviceGetVbiosVersion(void* gpu, char* version, unsigned length) {
  return text(gpu, version, length, "96.00.00.00.01");
}
int nvmlDeviceGetGspFirmwareVersion(void* gpu, char* version) {
  return text(gpu, version, 64, "580.00");
}
int nvmlDeviceGetModuleId(void* gpu, unsigned* id) {
  return answer(gpu, id, "module", index_of(gpu) + 1);
}
int nvmlDeviceGetPciInfo_v3(void* gpu, nvml::PciInfo* place) {
  return answer(gpu, &place->bus, "bus", first_bus + index_of(gpu));
}
int nvmlDeviceGetMemoryBusWidth(void* gpu, unsigned* bits) {
  return answer(gpu, bits, "bus-bits", 5120);
}

int nvmlDeviceGetFieldValues(void* gpu, int count, nvml::FieldValue* values) {
  if (setting(gpu, "hang", 0) != 0) sleep(10);
  for (nvml::FieldValue& one : std::span(values, count)) one.status = read_field(gpu, one);
  return 0;
}

int nvmlDeviceGetNvLinkState(void* gpu, unsigned link, unsigned* active) {
  std::uint64_t state = 0;
  const int status = link_state(gpu, link, &state);
  *active = state != 0 ? 1 : 0;
  return status;
}
/// With "bridged=1" the links lead to the GPU's partner in a pair.
int nvmlDeviceGetNvLinkRemoteDeviceType(void* gpu, unsigned, int* type) {
  return answer(gpu, type, "remote", setting(gpu, "bridged", 0) != 0 ? 0 : 2);
}
int nvmlDeviceGetNvLinkRemotePciInfo_v2(void* gpu, unsigned, nvml::PciInfo* place) {
  return answer(gpu, &place->bus, "remote-bus",
                setting(gpu, "bridged", 0) != 0 ? first_bus + (index_of(gpu) ^ 1) : 5);
}
int nvmlDeviceGetGpuFabricInfoV(void* gpu, nvml::FabricInfo* fabric) {
  fabric->status = static_cast<int>(setting(gpu, "fabric-status", 0));
  fabric->health = setting(gpu, "fabric-health", 0b101010);
  return versioned(gpu, fabric, 2, &fabric->state, "fabric", 3);
}

int nvmlDeviceGetEccMode(void* gpu, int* now, int*) { return answer(gpu, now, "ecc", 1); }
int nvmlDeviceGetSramEccErrorStatus(void* gpu, nvml::SramErrors* sram) {
  return versioned(gpu, sram, 1, &sram->threshold_exceeded, "sram", 0);
}
int nvmlDeviceGetRepairStatus(void* gpu, nvml::RepairStatus* repair) {
  return versioned(gpu, repair, 1, &repair->tpc_pending, "repair", 0);
}
int nvmlDeviceGetRowRemapperHistogram(void* gpu, nvml::SpareRows* banks) {
  return answer(gpu, &banks->none, "no-spare", 0);
}
int nvmlDeviceGetTemperatureThreshold(void* gpu, int, unsigned* celsius) {
  return answer(gpu, celsius, "memory-limit", 95);
}

/// A set is for one GPU, whose "xid" it gives once.
int nvmlEventSetCreate(nvml::Event** set) {
  *set = new nvml::Event();
  return 0;
}
int nvmlEventSetFree(nvml::Event* set) {
  delete set;
  return 0;
}
int nvmlDeviceRegisterEvents(void* gpu, std::uint64_t types, nvml::Event* set) {
  set->type = types;
  return answer(gpu, &set->data, "xid", 0);
}
int nvmlEventSetWait_v2(nvml::Event* set, nvml::Event* event, unsigned) {
  *event = *set;
  set->data = 0;
  return event->data != 0 && (event->type & 0x8) != 0 ? 0 : timed_out;
}

int nvmlDeviceGetClockInfo(void* gpu, int which, unsigned* megahertz) {
  if (setting(gpu, "crash", 0) != 0) std::abort();
  return which == 1 ? answer(gpu, megahertz, "clock", 1980)
                    : answer(gpu, megahertz, "memory-clock", 2619);
}

int nvmlDeviceGetPowerUsage(void* gpu, unsigned* milliwatts) {
  return answer(gpu, milliwatts, "power", 650000);
}
int nvmlDeviceGetEnforcedPowerLimit(void* gpu, unsigned* milliwatts) {
  return answer(gpu, milliwatts, "limit", 700000);
}
int nvmlDeviceGetPowerManagementDefaultLimit(void* gpu, unsigned* milliwatts) {
  return answer(gpu, milliwatts, "default", 700000);
}

int nvmlDeviceGetTemperatureV(void* gpu, int* query) {
  return old_driver(gpu) ? not_supported : answer(gpu, query + 2, "celsius", 61);
}
int nvmlDeviceGetTemperature(void* gpu, int, unsigned* celsius) {
  return old_driver(gpu) ? answer(gpu, celsius, "celsius", 61) : not_supported;
}
int nvmlDeviceGetCurrentClocksEventReasons(void* gpu, std::uint64_t* bits) {
  return old_driver(gpu) ? not_supported : answer(gpu, bits, "reasons", 0);
}
int nvmlDeviceGetCurrentClocksThrottleReasons(void* gpu, std::uint64_t* bits) {
  return old_driver(gpu) ? answer(gpu, bits, "reasons", 0) : not_supported;
}

int nvmlDeviceGetCurrPcieLinkGeneration(void* gpu, int* value) {
  return answer(gpu, value, "generation", 5);
}
int nvmlDeviceGetCurrPcieLinkWidth(void* gpu, int* value) {
  return answer(gpu, value, "width", 16);
}
int nvmlDeviceGetMaxPcieLinkGeneration(void* gpu, int* value) {
  return answer(gpu, value, "slot", 5);
}
int nvmlDeviceGetMaxPcieLinkWidth(void* gpu, int* value) {
  return answer(gpu, value, "slot-width", 16);
}
int nvmlDeviceGetGpuMaxPcieLinkGeneration(void* gpu, int* value) {
  return answer(gpu, value, "card", 5);
}

int nvmlDeviceGetPcieReplayCounter(void* gpu, unsigned* count) {
  static thread_local int calls = 0;
  return counter(gpu, count, "replays", 7, calls);
}

int nvmlDeviceGetTotalEccErrors(void* gpu, int uncorrected, int lifetime, std::uint64_t* count) {
  static thread_local std::array<int, 2> calls = {};
  if (lifetime != 0) return answer(gpu, count, "lifetime", 3);
  if (uncorrected == 0) return counter(gpu, count, "corrected", 7, calls[0]);
  return counter(gpu, count, "uncorrected", setting(gpu, "earlier", 0), calls[1]);
}

int nvmlDeviceGetRemappedRows(void* gpu, unsigned*, unsigned*, unsigned* pending,
                              unsigned* failed) {
  return old_driver(gpu) ? not_supported
                         : answer(gpu, pending, "pending", 0) | answer(gpu, failed, "failed", 0);
}
int nvmlDeviceGetRetiredPagesPendingStatus(void* gpu, unsigned* pending) {
  return old_driver(gpu) ? answer(gpu, pending, "pending", 0) : not_supported;
}

int nvmlDeviceGetUtilizationRates(void* gpu, unsigned* percents) {
  return answer(gpu, percents, "busy", 0);
}
int nvmlDeviceGetMigMode(void* gpu, unsigned* mode, unsigned*) {
  return answer(gpu, mode, "mig", 0);
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* gpu, unsigned* count, void*) {
  // gpudyno's own context comes after its first look.
  static std::atomic<int> calls;
  const int status = answer(gpu, count, "processes", 0);
  if (status == 0 && calls++ > 0) ++*count;
  return status;
}
int nvmlDeviceGetMPSComputeRunningProcesses_v3(void* gpu, unsigned* count, void*) {
  return answer(gpu, count, "mps", 0);
}
}
