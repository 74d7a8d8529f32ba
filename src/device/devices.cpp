#include "device/devices.hpp"

#include "core/format.hpp"
#include "device/cpu/cpu.hpp"
#include "device/cuda/cuda.hpp"
#include "device/opencl/opencl.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

Discovery discover(const std::string& backend) {
  if (backend == "cuda") return discover_cuda();
  if (backend == "opencl") return discover_opencl();
  return {.devices = {describe_cpu()}};
}

std::unique_ptr<Device> open_device(const Spec& spec) {
  if (spec.is_cuda()) return open_cuda(spec);
  if (spec.is_opencl()) return open_opencl(spec);
  return open_cpu(spec);
}

Spec find_device(const DeviceId& id) {
  const Discovery found = discover(id.backend.empty() ? "cuda" : id.backend);
  for (const Spec& spec : found.devices) {
    if (id.names(spec)) return spec;
  }
  const std::string cause = found.problem
                                ? found.problem->message + " " + found.problem->advice
                                : formatted("The last one is {}.", found.devices.back().id);
  throw Error(Error::Kind::unavailable,
              formatted("there is no {}{}. {}", id.backend.empty() ? "GPU with the UUID " : "",
                        id.text(), cause));
}

std::unique_ptr<Device> open_device(const std::string& id) {
  return open_device(find_device(DeviceId::parse(id)));
}

int device_ordinal(const Spec& spec) { return DeviceId::parse(spec.id).ordinal; }

}  // namespace gpudyno
