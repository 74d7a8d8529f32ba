#include "device/energy.hpp"

#include <fstream>
#include <vector>

#include "core/format.hpp"
#include "device/nvml.hpp"

namespace gpudyno {
namespace {

EnergyCounter package_counter(const std::string& powercap) {
  std::vector<std::string> files;
  for (int zone = 0;; ++zone) {
    const std::string folder = formatted("{}/intel-rapl:{}/", powercap, zone);
    std::string name;
    if (!(std::ifstream(folder + "name") >> name)) break;
    // Other zones, such as a laptop's whole board, contain the packages.
    if (name.starts_with("package")) files.push_back(folder + "energy_uj");
  }
  if (files.empty()) return {};
  return [files]() -> std::optional<double> {
    double joules = 0;
    for (const std::string& file : files) {
      double microjoules = 0;
      if (!(std::ifstream(file) >> microjoules)) return std::nullopt;
      joules += microjoules / 1e6;
    }
    return joules;
  };
}

EnergyCounter gpu_counter(const Spec& spec) {
  const std::optional<NvmlGpu> gpu = NvmlGpu::find(spec);
  if (!gpu) return {};
  return [gpu] { return gpu->read_joules(); };
}

}  // namespace

EnergyCounter energy_counter(const Spec& spec, const std::string& powercap) {
  const EnergyCounter counter = spec.is_cpu() ? package_counter(powercap) : gpu_counter(spec);
  return counter && counter() ? counter : EnergyCounter();
}

}  // namespace gpudyno
