#include "device/devices.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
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

std::unique_ptr<Device> open_device(const std::string& id) {
  const Spec wanted{.id = id};
  if (!wanted.is_cpu() && !wanted.is_cuda() && !wanted.is_opencl()) {
    throw Error(Error::Kind::input,
                formatted("'{}' is not a device; write cpu, cuda:N or opencl:N", id));
  }
  const Discovery found = discover(id.substr(0, id.find(':')));
  const auto spec = std::ranges::find(found.devices, id, &Spec::id);
  if (spec != found.devices.end()) return open_device(*spec);
  const std::string cause = found.problem
                                ? found.problem->message + " " + found.problem->advice
                                : formatted("The last one is {}.", found.devices.back().id);
  throw Error(Error::Kind::unavailable, formatted("there is no {}. {}", id, cause));
}

int device_ordinal(const Spec& spec) { return std::stoi(spec.id.substr(spec.id.find(':') + 1)); }

std::string format_uuid(const unsigned char* bytes) {
  std::string text;
  for (int i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += formatted("{:02x}", bytes[i]);
  }
  return text;
}

std::string bare_uuid(const std::string& uuid) {
  const std::string text = lower_case(uuid);
  return text.starts_with("gpu-") || text.starts_with("mig-") ? text.substr(4) : text;
}

bool is_uuid(const std::string& text) {
  const std::string bare = bare_uuid(text);
  return bare.size() == 36 && bare.find_first_not_of("0123456789abcdef-") == std::string::npos;
}

}  // namespace gpudyno
