#include "device/nvml.hpp"

#include <array>

#include "core/shared_library.hpp"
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
  // NVML's numbering is not CUDA's. A MIG slice has a UUID of its own, but its GPU's address.
  NvmlGpu gpu;
  if (nvml_call("nvmlDeviceGetHandleByUUID", spec.uuid.c_str(), &gpu.handle_) ||
      (!spec.pci_address.empty() &&
       nvml_call("nvmlDeviceGetHandleByPciBusId_v2", spec.pci_address.c_str(), &gpu.handle_))) {
    return gpu;
  }
  return std::nullopt;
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
  if (nvml_call("nvmlSystemGetDriverVersion", driver.data(), unsigned{driver.size()})) {
    spec.driver = std::string(driver.data()) + ", " + spec.driver;
  }
  const std::optional<NvmlGpu> gpu = NvmlGpu::find(spec);
  // Beside a Grace processor, data takes the chip-to-chip link and not the one lane that is shown.
  if (!gpu || spec.integrated || gpu->read("nvmlDeviceGetC2cModeInfoV") == 1U) return;
  spec.link = gpu->read_link("nvmlDeviceGetMaxPcieLinkGeneration", "nvmlDeviceGetMaxPcieLinkWidth");
}

}  // namespace gpudyno
