// For code that calls OpenCL itself.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/shared_library.hpp"
#include "device/device.hpp"

namespace gpudyno {

struct OpenClApi {
  SharedLibrary library{{"libOpenCL.so.1"}, "the package ocl-icd-libopencl1"};
  GPUDYNO_LOADED(clGetPlatformIDs);
  GPUDYNO_LOADED(clGetDeviceIDs);
  GPUDYNO_LOADED(clGetDeviceInfo);
  GPUDYNO_LOADED(clCreateContext);
  GPUDYNO_LOADED(clReleaseContext);
  GPUDYNO_LOADED(clCreateCommandQueue);
  GPUDYNO_LOADED(clReleaseCommandQueue);
  GPUDYNO_LOADED(clCreateBuffer);
  GPUDYNO_LOADED(clCreateSubBuffer);
  GPUDYNO_LOADED(clReleaseMemObject);
  GPUDYNO_LOADED(clCreateProgramWithSource);
  GPUDYNO_LOADED(clCreateProgramWithBinary);
  GPUDYNO_LOADED(clBuildProgram);
  GPUDYNO_LOADED(clGetProgramInfo);
  GPUDYNO_LOADED(clGetProgramBuildInfo);
  GPUDYNO_LOADED(clReleaseProgram);
  GPUDYNO_LOADED(clCreateKernel);
  GPUDYNO_LOADED(clGetKernelWorkGroupInfo);
  GPUDYNO_LOADED(clGetKernelInfo);
  GPUDYNO_LOADED(clGetKernelArgInfo);
  GPUDYNO_LOADED(clSetKernelArg);
  GPUDYNO_LOADED(clReleaseKernel);
  GPUDYNO_LOADED(clEnqueueNDRangeKernel);
  GPUDYNO_LOADED(clEnqueueWriteBuffer);
  GPUDYNO_LOADED(clEnqueueReadBuffer);
  GPUDYNO_LOADED(clEnqueueCopyBuffer);
  GPUDYNO_LOADED(clEnqueueFillBuffer);
  GPUDYNO_LOADED(clEnqueueMapBuffer);
  GPUDYNO_LOADED(clEnqueueUnmapMemObject);
  GPUDYNO_LOADED(clEnqueueBarrierWithWaitList);
  GPUDYNO_LOADED(clCreateUserEvent);
  GPUDYNO_LOADED(clSetUserEventStatus);
  GPUDYNO_LOADED(clGetEventProfilingInfo);
  GPUDYNO_LOADED(clReleaseEvent);
  GPUDYNO_LOADED(clFlush);
  GPUDYNO_LOADED(clFinish);
};

/// Throws an unavailable Error if the loader is missing.
const OpenClApi& opencl();

/// Throws the Error that fits a failure. `action` is what was tried, such as "a copy".
void check_opencl(cl_int status, std::string_view action);

/// Calls a function whose last parameter receives its status.
template <typename Function, typename... Arguments>
auto opencl_create(std::string_view action, Function* function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* created = function(arguments..., &status);
  check_opencl(status, action);
  return created;
}

/// Every platform's devices, in the order of their ids.
std::vector<cl_device_id> opencl_devices();

std::string opencl_build_log(cl_program program, cl_device_id device);

std::unique_ptr<Queue> make_opencl_queue(cl_context context, cl_device_id device);

}  // namespace gpudyno
