#include <array>

#include "core/format.hpp"
#include "device/opencl/opencl.hpp"
#include "device/opencl/opencl_api.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

// From the extensions cl_khr_device_uuid and cl_khr_pci_bus_info.
constexpr cl_device_info device_uuid_query = 0x106A;
constexpr cl_device_info pci_bus_query = 0x410F;

template <typename T>
std::optional<T> device_fact(cl_device_id device, cl_device_info query) {
  T value = {};
  if (opencl().clGetDeviceInfo(device, query, sizeof value, &value, nullptr) != CL_SUCCESS) {
    return std::nullopt;
  }
  return value;
}

std::string device_text(cl_device_id device, cl_device_info query) {
  const auto text = device_fact<std::array<char, 1024>>(device, query);
  return text ? text->data() : "";
}

/// OpenCL tells neither the memory bus nor a unit's width, so nothing is rated.
Spec describe_opencl(cl_device_id device, std::size_t ordinal) {
  const auto number = [&](cl_device_info query) {
    return static_cast<int>(device_fact<cl_uint>(device, query).value_or(0));
  };
  const cl_device_type type = device_fact<cl_device_type>(device, CL_DEVICE_TYPE).value_or(0);
  const bool cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  Spec spec{.id = formatted("opencl:{}", ordinal),
            .name = device_text(device, CL_DEVICE_NAME),
            .architecture = device_text(device, CL_DEVICE_VERSION).substr(0, 10),
            .driver = device_text(device, CL_DRIVER_VERSION),
            // An accelerator may be an FPGA, or its emulator, and is used only when it is named.
            .gpu = !cpu && (type & CL_DEVICE_TYPE_GPU) != 0,
            .integrated = cpu || number(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
            .sms = number(CL_DEVICE_MAX_COMPUTE_UNITS),
            .threads = static_cast<int>(
                device_fact<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE).value_or(1)),
            .memory_bytes = device_fact<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE).value_or(0),
            .largest_buffer_bytes = device_fact<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            .ecc = number(CL_DEVICE_ERROR_CORRECTION_SUPPORT) != 0};
  if (const int megahertz = number(CL_DEVICE_MAX_CLOCK_FREQUENCY)) spec.clock_hz = 1e6 * megahertz;
  // On GPUs this query gives some inner cache, not the last.
  if (cpu) spec.last_cache_bytes = device_fact<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  if (const auto uuid = device_fact<std::array<cl_uchar, 16>>(device, device_uuid_query)) {
    spec.uuid = format_uuid(uuid->data());
  }
  if (const auto pci = device_fact<std::array<cl_uint, 4>>(device, pci_bus_query)) {
    const auto [domain, bus, slot, function] = *pci;
    spec.pci_address = formatted("{:04x}:{:02x}:{:02x}.{}", domain, bus, slot, function);
  }
  return spec;
}

}  // namespace

Discovery discover_opencl() {
  const std::string advice = "OpenCL needs ocl-icd-libopencl1 and the device maker's driver.";
  try {
    opencl();
  } catch (const Error&) {
    return {.problem = Problem{"no-opencl", "The OpenCL loader is not installed.", advice}};
  }
  Discovery found;
  for (cl_device_id device : opencl_devices()) {
    found.devices.push_back(describe_opencl(device, found.devices.size()));
  }
  if (found.devices.empty()) found.problem = {"no-opencl", "OpenCL shows no device.", advice};
  return found;
}

}  // namespace gpudyno
