#include "device/nvml.hpp"

#include <array>

#include "core/shared_library.hpp"
#include "device/device_id.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

void* nvml_symbol(const char* symbol) {
  static const std::optional<SharedLibrary> library = []() -> std::optional<SharedLibrary> {
    try {
      SharedLibrary nvml({"libnvidia-ml.so.1"}, "the NVIDIA driver");
      if (nvml.get<int()>("nvmlInit_v2")() == 0) return nvml;
      return std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }();
  return library ? library->find<void>(symbol) : nullptr;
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

std::optional<int> NvmlGpu::count_nvlinks_up() const {
  struct FieldValue {
    unsigned field = 165;  // A link's state: 0 is down, 1 up, 2 asleep.
    unsigned link = 0;
    std::array<std::int64_t, 2> times = {};
    int type = 0;
    int status = nvml_status::no_function;
    std::array<unsigned, 2> value = {};
  };
  constexpr int most_links = 36;
  std::array<FieldValue, most_links> states;
  for (unsigned link = 0; link < most_links; ++link) states.at(link).link = link;
  call("nvmlDeviceGetFieldValues", most_links, static_cast<void*>(states.data()));
  std::optional<int> up;
  for (const FieldValue& state : states) {
    if (state.status == nvml_status::success) up = up.value_or(0) + (state.value[0] != 0 ? 1 : 0);
  }
  return up;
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

void add_nvml_facts(Spec& spec) {
  std::array<char, 80> driver = {};
  if (nvml_call("nvmlSystemGetDriverVersion", driver.data(), unsigned{driver.size()}) ==
      nvml_status::success) {
    spec.driver = std::string(driver.data()) + ", " + spec.driver;
  }
  const std::optional<NvmlGpu> gpu = NvmlGpu::find(spec);
  const std::string as_slice = "MIG-" + bare_uuid(spec.uuid);
  void* slice = nullptr;
  if (spec.name.find(" MIG ") != std::string::npos ||
      (gpu && gpu->read_mig_mode().value_or(false) &&
       nvml_call("nvmlDeviceGetHandleByUUID", as_slice.c_str(), &slice) == nvml_status::success)) {
    spec.uuid = as_slice;
  }
  // Beside a Grace processor, data takes the chip-to-chip link and not the one lane that is shown.
  if (!gpu || spec.integrated || gpu->read("nvmlDeviceGetC2cModeInfoV") == 1U) return;
  spec.link = gpu->read_link("nvmlDeviceGetMaxPcieLinkGeneration", "nvmlDeviceGetMaxPcieLinkWidth");
}

}  // namespace gpudyno
