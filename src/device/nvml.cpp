#include "device/nvml.hpp"

#include <array>
#include <optional>

#include "core/shared_library.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

// Some toolkits lack nvml.h, so the few signatures are spelled out. Zero means success.
using NvmlCard = void*;

const SharedLibrary* started_nvml() {
  static const std::optional<SharedLibrary> library = []() -> std::optional<SharedLibrary> {
    try {
      const SharedLibrary nvml({"libnvidia-ml.so.1"}, "the NVIDIA driver");
      if (nvml.get<int()>("nvmlInit_v2")() == 0) return nvml;
      return std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }();
  return library ? &*library : nullptr;
}

template <typename... Arguments>
bool nvml_call(const char* symbol, Arguments... arguments) {
  const SharedLibrary* nvml = started_nvml();
  auto* function = nvml != nullptr ? nvml->find<int(Arguments...)>(symbol) : nullptr;
  return function != nullptr && function(arguments...) == 0;
}

}  // namespace

void add_nvml_facts(Spec& spec) {
  std::array<char, 80> driver = {};
  if (nvml_call("nvmlSystemGetDriverVersion", driver.data(), unsigned{driver.size()})) {
    spec.driver = std::string(driver.data()) + ", " + spec.driver;
  }
  // NVML's numbering is not CUDA's.
  NvmlCard card = nullptr;
  unsigned generation = 0;
  unsigned width = 0;
  if (!spec.integrated && nvml_call("nvmlDeviceGetHandleByUUID", spec.uuid.c_str(), &card) &&
      nvml_call("nvmlDeviceGetMaxPcieLinkGeneration", card, &generation) &&
      nvml_call("nvmlDeviceGetMaxPcieLinkWidth", card, &width)) {
    spec.link = Link{static_cast<int>(generation), static_cast<int>(width)};
  }
}

}  // namespace gpudyno
