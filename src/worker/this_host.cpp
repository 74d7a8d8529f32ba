#include "worker/this_host.hpp"

#include <sys/utsname.h>

#include <cstdlib>

#include "core/format.hpp"
#include "device/cpu/quota.hpp"
#include "device/machine.hpp"
#include "device/topology.hpp"

namespace gpudyno {
namespace {

utsname system_names() {
  utsname names = {};
  uname(&names);
  return names;
}

}  // namespace

std::string host_name() {
  const char* given = std::getenv("GPUDYNO_HOST");
  return given != nullptr && *given != '\0' ? given : system_names().nodename;
}

Host describe_host() {
  const utsname names = system_names();
  const Topology topology;
  return {.name = host_name(),
          .topology = HostTopology{.packages = topology.packages(),
                                   .numa_nodes = topology.numa_nodes(),
                                   .cores = topology.cores(),
                                   .threads = topology.threads(),
                                   .allowed_threads = topology.allowed_threads(),
                                   .quota_cores = cpu_quota()},
          .versions = {{"kernel", formatted("{} {}", names.sysname, names.release)},
                       {"compiler", __VERSION__}},
          .laptop = has_battery()};
}

}  // namespace gpudyno
