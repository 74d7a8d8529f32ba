// The OpenCL back end, without OpenCL's headers. Code that calls OpenCL itself uses opencl_api.hpp.
#pragma once

#include <memory>

#include "device/devices.hpp"

namespace gpudyno {

Discovery discover_opencl();

std::unique_ptr<Device> open_opencl(const Spec& spec);

}  // namespace gpudyno
