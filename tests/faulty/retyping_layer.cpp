// An OpenCL layer that gives every device the type in STAND_IN_DEVICE_TYPE, and memory of its own.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

cl_icd_dispatch below;
cl_icd_dispatch ours;

cl_int retyped_info(cl_device_id device, cl_device_info query, size_t bytes, void* value,
                    size_t* written) {
  const cl_int status = below.clGetDeviceInfo(device, query, bytes, value, written);
  if (status == CL_SUCCESS && query == CL_DEVICE_TYPE && value != nullptr) {
    *static_cast<cl_device_type*>(value) = std::stoul(std::getenv("STAND_IN_DEVICE_TYPE"));
  }
  if (status == CL_SUCCESS && query == CL_DEVICE_HOST_UNIFIED_MEMORY && value != nullptr) {
    *static_cast<cl_bool*>(value) = CL_FALSE;
  }
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info query, size_t /*bytes*/, void* value, size_t* /*written*/) {
  if (query != CL_LAYER_API_VERSION || value == nullptr) return CL_INVALID_VALUE;
  *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* our_entries,
                   const cl_icd_dispatch** dispatch) {
  *our_entries = std::min<cl_uint>(entries, sizeof ours / sizeof(void*));
  std::memcpy(&below, target, *our_entries * sizeof(void*));
  ours = below;
  ours.clGetDeviceInfo = retyped_info;
  *dispatch = &ours;
  return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
