// The library's side of placement.
#include <sys/utsname.h>

#include "core/format.hpp"
#include "device/devices.hpp"
#include "gpudyno/placement.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/placement/placement.hpp"
#include "result/saved.hpp"

namespace gpudyno {
namespace {

std::vector<Spec> gpus_named(const std::string& id) {
  if (!id.empty()) return {find_device(DeviceId::parse(id))};
  const Discovery found = discover("cuda");
  if (!found.problem) return found.devices;
  throw Error(Error::Kind::unavailable, formatted("there is no GPU. {}", found.problem->message));
}

Placement place_thread(const std::string& device, const std::string& result, bool bind) {
  const std::vector<Result> saved =
      result.empty() ? std::vector<Result>() : read_results({result}, is_about_operations);
  utsname names = {};
  uname(&names);
  const Topology topology(Topology::Pci::read);
  const Binding binding = binding_for(read_launch(), topology, gpus_named(device), names.nodename,
                                      saved.empty() ? nullptr : saved.data());
  Placement placement{binding.gpu.id, threads_of(binding.preference.cores), binding.nodes(),
                      binding.preference.measured, binding.preference.reason};
  if (bind && !apply_binding(topology, binding))
    placement.reason += " The system refuses to bind memory.";
  return placement;
}

}  // namespace

Placement find_placement(const std::string& device, const std::string& result) {
  return place_thread(device, result, false);
}

Placement bind_thread(const std::string& device, const std::string& result) {
  return place_thread(device, result, true);
}

}  // namespace gpudyno
