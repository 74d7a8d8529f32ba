#include "tune/run/target.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace gpudyno::tune {

std::optional<Spec> choose_target(const Discover& discover, Language language,
                                  const std::optional<std::string>& wanted) {
  const bool cuda = language == Language::cuda;
  const Inventory named = choose_devices(discover, {wanted.value_or(cuda ? "cuda:0" : "opencl:0")});
  if (named.devices.empty()) return std::nullopt;
  const Spec& device = named.devices.front();
  // The Python package names the device that holds the arrays.
  if (language == Language::python) return device;
  // Both back ends know a GPU by its UUID, and CUDA answers first.
  const bool by_uuid = wanted && device.is_cuda() && DeviceId::parse(*wanted).backend.empty();
  if (!cuda && (by_uuid || (!wanted && !device.gpu))) {
    for (const Spec& other : list_devices(discover).devices) {
      if (other.is_opencl() && (by_uuid ? other.uuid == device.uuid : other.gpu)) return other;
    }
  }
  if (cuda ? device.is_cuda() : device.is_opencl()) return device;
  refuse_input(
      formatted("{} cannot run {} source; name a device {}:N, as 'gpudyno devices' lists them",
                device.id, cuda ? "CUDA" : "OpenCL", cuda ? "cuda" : "opencl"));
}

}  // namespace gpudyno::tune
