#include "device/nvml.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/sensors.hpp"
#include "core/shared_library.hpp"
#include "device/device_id.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

namespace {

struct StartedNvml {
  std::optional<SharedLibrary> library;
  int status = nvml_status::no_function;
};

const StartedNvml& started_nvml() {
  static const StartedNvml started = [] {
    try {
      const SharedLibrary nvml({"libnvidia-ml.so.1"}, "the NVIDIA driver");
      return StartedNvml{nvml, nvml.get<int()>("nvmlInit_v2")()};
    } catch (const Error&) {
      return StartedNvml();
    }
  }();
  return started;
}

double number_in(const nvml::FieldValue& value) {
  if (value.type == 0) return std::bit_cast<double>(value.bits);
  if (value.type == 6) return static_cast<std::uint16_t>(value.bits);
  const bool wide = value.type >= 2 && value.type <= 4;
  return static_cast<double>(wide ? value.bits : static_cast<std::uint32_t>(value.bits));
}

void add_facts_of(const NvmlGpu& gpu, Spec& spec) {
  spec.serial = gpu.read_text("nvmlDeviceGetSerial");
  spec.module = gpu.read<int>("nvmlDeviceGetModuleId");
  spec.vbios = gpu.read_text("nvmlDeviceGetVbiosVersion");
  std::array<char, 65> firmware = {};
  gpu.call("nvmlDeviceGetGspFirmwareVersion", firmware.data());
  spec.firmware = firmware.data();
  // Beside a Grace processor, data takes the chip-to-chip link and not the one lane that is shown.
  if (spec.integrated || gpu.read("nvmlDeviceGetC2cModeInfoV") == 1U) return;
  spec.link = gpu.read_link("nvmlDeviceGetMaxPcieLinkGeneration", "nvmlDeviceGetMaxPcieLinkWidth");
}

std::string driver_version() {
  std::array<char, 81> version = {};
  nvml_call("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size() - 1});
  return version.data();
}

}  // namespace

void* nvml_symbol(const char* symbol) {
  const auto& [library, status] = started_nvml();
  return status == nvml_status::success ? library.value().find<void>(symbol) : nullptr;
}

std::optional<Problem> nvml_problem() {
  constexpr int version_mismatch = 18;
  const auto& [library, status] = started_nvml();
  if (status == nvml_status::success) return std::nullopt;
  if (!library) {
    return Problem{"no-driver", "No NVIDIA driver is installed: libnvidia-ml.so.1 is missing.",
                   "If this machine has an NVIDIA GPU, install its driver. A container needs "
                   "--gpus."};
  }
  auto* spell = library->find<const char*(int)>("nvmlErrorString");
  return Problem{"driver-failed",
                 formatted("NVML did not start: {}.",
                           spell != nullptr ? spell(status) : formatted("error {}", status)),
                 status == version_mismatch ? "The driver was updated while it ran. Reboot."
                                            : "Look at nvidia-smi and dmesg."};
}

std::vector<NvmlGpu> NvmlGpu::all() {
  unsigned count = 0;
  nvml_call("nvmlDeviceGetCount_v2", &count);
  std::vector<NvmlGpu> gpus;
  for (unsigned index = 0; index < count; ++index) {
    NvmlGpu gpu;
    const int status = nvml_call("nvmlDeviceGetHandleByIndex_v2", index, &gpu.handle_);
    gpu.reached_ = gpu.heed(status);
    // The driver is there and counts it, so whatever else goes wrong, the GPU does not answer.
    if (!gpu.reached_ && !gpu.needs_reset()) gpu.alarms_->lost = true;
    if (status != nvml_status::no_permission) gpus.push_back(gpu);
  }
  return gpus;
}

std::optional<NvmlGpu> NvmlGpu::find(const Spec& spec) {
  // NVML's numbering is not CUDA's. A MIG slice has a handle of its own, but the sensors are its
  // GPU's, whose address it has.
  NvmlGpu gpu;
  if (!spec.pci_address.empty()) {
    gpu.reached_ = gpu.heed(
        nvml_call("nvmlDeviceGetHandleByPciBusId_v2", spec.pci_address.c_str(), &gpu.handle_));
  }
  if (!gpu.reached_ && !gpu.is_lost() && !gpu.needs_reset()) {
    const int status = nvml_call("nvmlDeviceGetHandleByUUID", spec.uuid.c_str(), &gpu.handle_);
    // That search passes every GPU, so its alarm is not that of another maker's device.
    const bool foreign = !spec.is_cuda() && !spec.pci_address.empty();
    gpu.reached_ = foreign ? status == nvml_status::success : gpu.heed(status);
  }
  if (gpu.reached_ || gpu.is_lost() || gpu.needs_reset()) return gpu;
  return std::nullopt;
}

bool NvmlGpu::heed(int status) const {
  if (status == nvml_status::gpu_lost) alarms_->lost = true;
  if (status == nvml_status::reset_required) alarms_->reset_required = true;
  return status == nvml_status::success;
}

std::optional<bool> NvmlGpu::read_mig_mode() const {
  unsigned now = 0;
  unsigned pending = 0;
  if (!call("nvmlDeviceGetMigMode", &now, &pending)) return std::nullopt;
  return now != 0;
}

std::vector<std::optional<double>> NvmlGpu::read_fields(
    const std::vector<NvmlField>& fields) const {
  std::vector<nvml::FieldValue> values(fields.size());
  std::ranges::transform(fields, values.begin(),
                         [](NvmlField field) { return nvml::FieldValue{field.id, field.link}; });
  std::vector<std::optional<double>> numbers(fields.size());
  if (fields.empty() ||
      !call("nvmlDeviceGetFieldValues", static_cast<int>(values.size()), values.data())) {
    return numbers;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (heed(values[i].status)) numbers[i] = number_in(values[i]);
  }
  return numbers;
}

std::string NvmlGpu::read_text(const char* symbol) const {
  std::array<char, 97> text = {};
  return call(symbol, text.data(), unsigned{text.size() - 1}) ? text.data() : "";
}

std::optional<double> NvmlGpu::read_celsius() const {
  nvml::Temperature core{nvml::version_of<nvml::Temperature>(1)};
  if (call("nvmlDeviceGetTemperatureV", &core)) return core.celsius;
  return in_units(read("nvmlDeviceGetTemperature", core.sensor), 1);
}

std::map<std::string, bool> NvmlGpu::read_slowdowns() const {
  auto bits = read<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons");
  if (!bits) bits = read<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons");
  if (!bits) return {};
  const auto has = [&](std::uint64_t bit) { return (*bits & bit) != 0; };
  return {{slowdown::power_cap, has(0x4)},    {slowdown::hardware, has(0x8)},
          {slowdown::thermal, has(0x20)},     {slowdown::hardware_thermal, has(0x40)},
          {slowdown::power_brake, has(0x80)}, {slowdown::board_limit, has(0x200)},
          {slowdown::reliability, has(0x400)}};
}

std::optional<double> NvmlGpu::read_joules() const {
  const auto millijoules = read<std::uint64_t>("nvmlDeviceGetTotalEnergyConsumption");
  if (!millijoules) return std::nullopt;
  return static_cast<double>(*millijoules) / 1e3;
}

std::optional<Link> NvmlGpu::read_link(const char* generation_symbol,
                                       const char* width_symbol) const {
  const Link link{read<int>(generation_symbol).value_or(0), read<int>(width_symbol).value_or(0)};
  if (link.generation == 0 || link.width == 0) return std::nullopt;
  return link;
}

Spec describe_gpu(const NvmlGpu& gpu) {
  Spec spec{.name = gpu.read_text("nvmlDeviceGetName"),
            .uuid = gpu.read_text("nvmlDeviceGetUUID"),
            .pci_address = gpu.read_address("nvmlDeviceGetPciInfo_v3"),
            .driver = driver_version(),
            .gpu = true};
  int major = 0;
  if (const auto minor = gpu.read<int>("nvmlDeviceGetCudaComputeCapability", &major)) {
    spec.architecture = formatted("sm_{}{}", major, *minor);
  }
  if (const auto bytes = gpu.read<std::array<std::uint64_t, 3>>("nvmlDeviceGetMemoryInfo")) {
    spec.memory_bytes = bytes->front();
  }
  spec.memory_bus_bits = gpu.read<int>("nvmlDeviceGetMemoryBusWidth");
  int ecc = 0;
  if (gpu.read<int>("nvmlDeviceGetEccMode", &ecc)) spec.ecc = ecc != 0;
  add_facts_of(gpu, spec);
  return spec;
}

void add_nvml_facts(Spec& spec) {
  if (const std::string version = driver_version(); !version.empty()) {
    spec.driver = version + ", " + spec.driver;
  }
  const std::optional<NvmlGpu> gpu = NvmlGpu::find(spec);
  const std::string as_slice = "MIG-" + bare_uuid(spec.uuid);
  void* slice = nullptr;
  if (spec.name.find(" MIG ") != std::string::npos ||
      (gpu && gpu->read_mig_mode().value_or(false) &&
       nvml_call("nvmlDeviceGetHandleByUUID", as_slice.c_str(), &slice) == nvml_status::success)) {
    spec.uuid = as_slice;
  }
  if (gpu) add_facts_of(*gpu, spec);
}

}  // namespace gpudyno
