#include "device/gpu_state.hpp"

#include <chrono>

#include "device/nvlink.hpp"
#include "device/xids.hpp"

namespace gpudyno {
namespace {

void add_memory_records(const NvmlGpu& gpu, GpuRecords& records) {
  int ecc = 0;
  if (gpu.read<int>("nvmlDeviceGetEccMode", &ecc)) records.ecc_off = ecc == 0;
  records.corrected_errors = read_ecc_errors(gpu, false);
  records.lifetime_corrected_errors = read_ecc_errors(gpu, false, true);
  records.lifetime_uncorrected_errors = read_ecc_errors(gpu, true, true);
  nvml::SramErrors sram{nvml::version_of<nvml::SramErrors>(1)};
  if (gpu.call("nvmlDeviceGetSramEccErrorStatus", &sram)) {
    records.sram_threshold_exceeded = sram.threshold_exceeded != 0;
  }
  if (const auto banks = gpu.read<nvml::SpareRows>("nvmlDeviceGetRowRemapperHistogram")) {
    records.banks_without_spare = banks->none;
  }
  nvml::RepairStatus repair{nvml::version_of<nvml::RepairStatus>(1)};
  if (gpu.call("nvmlDeviceGetRepairStatus", &repair)) {
    records.repair_pending = repair.channel_pending != 0 || repair.tpc_pending != 0;
  }
}

std::optional<std::uint64_t> sum_over_links(const NvmlGpu& gpu, const std::vector<unsigned>& links,
                                            std::initializer_list<unsigned> ids) {
  std::vector<NvmlField> fields;
  for (const unsigned id : ids) {
    // A generation of NVLink has only some of them, and each question takes time.
    if (links.empty() || !gpu.read_fields({{id, links.front()}}).front()) continue;
    for (const unsigned link : links) fields.push_back({id, link});
  }
  std::optional<std::uint64_t> sum;
  for (const std::optional<double> count : gpu.read_fields(fields)) {
    // All ones stands for a counter that is not kept.
    if (count && *count < 0x1p62) sum = sum.value_or(0) + static_cast<std::uint64_t>(*count);
  }
  return sum;
}

void add_fabric_records(const NvmlGpu& gpu, GpuRecords& records) {
  const std::vector<unsigned> links = nvlinks_up(gpu).value_or(std::vector<unsigned>());
  records.nvlink_bandwidth = nvlink_bandwidth(gpu, links);
  // Replays and CRC errors; from NVLink 5 on, malformed, overrun and bad packets.
  records.nvlink_errors = sum_over_links(gpu, links, {161, 163, 206, 207, 208, 219});
  // Recoveries; from NVLink 5 on, these and links that passed their threshold of errors.
  records.nvlink_recoveries = sum_over_links(gpu, links, {162, 211, 215});

  constexpr int no_fabric = 0;
  constexpr int registered = 3;
  nvml::FabricInfo fabric{nvml::version_of<nvml::FabricInfo>(2)};
  if (!gpu.call("nvmlDeviceGetGpuFabricInfoV", &fabric) || fabric.state == no_fabric) return;
  records.fabric_ready = fabric.state == registered;
  if (fabric.state != registered) return;
  // Two bits each, of which 1 is true: less bandwidth, a route in recovery, an unhealthy route.
  const auto holds = [&](unsigned shift) { return (fabric.health >> shift & 3U) == 1; };
  // GPUs that work have been seen to register with an error.
  const bool error =
      fabric.status != nvml_status::success && fabric.status != nvml_status::not_supported;
  records.fabric_degraded = error || holds(0) || holds(2) || holds(4);
}

void add_heat_records(const NvmlGpu& gpu, GpuRecords& records) {
  constexpr int memory_threshold = 2;
  records.celsius = gpu.read_celsius();
  records.memory_limit_celsius =
      in_units(gpu.read("nvmlDeviceGetTemperatureThreshold", memory_threshold), 1);
  const auto values = gpu.read_fields({{269}, {270}, {271}, {82}});
  std::size_t next = 0;
  for (const char* reason :
       {slowdown::thermal, slowdown::hardware_thermal, slowdown::power_brake}) {
    if (const auto nanoseconds = values[next++])
      records.slowed_seconds[reason] = *nanoseconds / 1e9;
  }
  records.memory_celsius = in_units(values[next], 1);
  for (const auto& [reason, holds] : gpu.read_slowdowns()) {
    if (holds) records.slowed_by.push_back(reason);
  }
}

}  // namespace

std::optional<std::uint64_t> read_ecc_errors(const NvmlGpu& gpu, bool uncorrected, bool lifetime) {
  return gpu.read<std::uint64_t>("nvmlDeviceGetTotalEccErrors", int{uncorrected}, int{lifetime});
}

GpuRecords read_records(const NvmlGpu& gpu) {
  constexpr unsigned recovery_field = 230;
  GpuRecords records{.recovery_action = gpu.read_fields({{recovery_field}}).front()};
  add_memory_records(gpu, records);
  add_fabric_records(gpu, records);
  add_heat_records(gpu, records);
  records.idle_link_width = in_units(gpu.read("nvmlDeviceGetCurrPcieLinkWidth"), 1);
  return records;
}

void read_alarms(const NvmlGpu& gpu, Sensors& sensors) {
  unsigned rows = 0;
  unsigned pending = 0;
  unsigned failed = 0;
  const bool remaps = gpu.call("nvmlDeviceGetRemappedRows", &rows, &rows, &pending, &failed);
  // Before Ampere, GPUs retire pages instead.
  const bool retires = !remaps && gpu.call("nvmlDeviceGetRetiredPagesPendingStatus", &pending);
  if (remaps || retires) sensors.remap_pending = pending != 0;
  if (remaps) sensors.remap_failed = failed != 0;
  if (gpu.is_lost()) sensors.lost = true;
  if (gpu.needs_reset()) sensors.reset_required = true;
}

Sensors read_gpu_state(const NvmlGpu& gpu, const std::string& pci_address) {
  Sensors sensors;
  sensors.earlier_uncorrected_errors = read_ecc_errors(gpu, true);
  sensors.records = read_records(gpu);
  if (const auto links = nvlinks_up(gpu)) sensors.nvlinks_up = links->size();
  sensors.gpu_generation = gpu.read<int>("nvmlDeviceGetGpuMaxPcieLinkGeneration");
  sensors.power_limit_watts = in_units(gpu.read("nvmlDeviceGetEnforcedPowerLimit"), 1e-3);
  sensors.default_power_limit_watts =
      in_units(gpu.read("nvmlDeviceGetPowerManagementDefaultLimit"), 1e-3);
  sensors.mig = gpu.read_mig_mode();
  read_alarms(gpu, sensors);
  if (pci_address.empty()) return sensors;

  static const std::optional<std::string> log = read_kernel_log();
  // It counts from the boot, as the log does.
  const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
  sensors.records.kernel_log_read = log.has_value();
  if (log) sensors.records.xids = xids_in(*log, pci_address, now.count());
  return sensors;
}

}  // namespace gpudyno
