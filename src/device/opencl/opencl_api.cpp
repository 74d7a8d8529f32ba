#include "device/opencl/opencl_api.hpp"

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

const OpenClApi& opencl() {
  static const OpenClApi api;
  return api;
}

void check_opencl(cl_int status, std::string_view action) {
  const auto error = [&](Error::Kind kind, std::string_view cause) {
    return Error(kind, formatted("{} failed: {} (OpenCL error {})", action, cause, status));
  };
  switch (status) {
    case CL_SUCCESS:
      return;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      throw error(Error::Kind::out_of_memory, "out of memory");
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      throw error(Error::Kind::unsupported, "the device cannot run a block of this size");
    case CL_DEVICE_NOT_AVAILABLE:
      throw error(Error::Kind::unavailable, "the device is not available");
    case CL_OUT_OF_RESOURCES:
      throw error(Error::Kind::failure, "out of resources, or a kernel's illegal address");
    default:
      throw error(Error::Kind::failure, "the driver refused");
  }
}

std::string opencl_build_log(cl_program program, cl_device_id device) {
  std::size_t bytes = 0;
  opencl().clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes);
  std::vector<char> log(bytes + 1);
  opencl().clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, log.data(), nullptr);
  return log.data();
}

std::vector<cl_device_id> opencl_devices() {
  // With no driver installed the loader answers with an error, not with zero platforms.
  cl_uint count = 0;
  if (opencl().clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check_opencl(opencl().clGetPlatformIDs(count, platforms.data(), nullptr), "listing platforms");

  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    const cl_int status = opencl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (status != CL_SUCCESS || count == 0) continue;
    devices.resize(devices.size() + count);
    check_opencl(opencl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count,
                                         &devices[devices.size() - count], nullptr),
                 "listing devices");
  }
  return devices;
}

}  // namespace gpudyno
