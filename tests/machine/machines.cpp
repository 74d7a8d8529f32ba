#include "machine/machines.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/format.hpp"
#include "core/output_file.hpp"

namespace gpudyno {
namespace {

std::uint64_t threads_of_cores(int first, int count) {
  const std::uint64_t low = ((std::uint64_t{1} << count) - 1) << first;
  return low | low << 32;
}

std::string xml_object(const std::string& head, std::uint64_t threads, unsigned nodes,
                       const std::string& inside = "") {
  return formatted(
      "<object {0} cpuset=\"0x{1:08x},0x{2:08x}\" complete_cpuset=\"0x{1:08x},0x{2:08x}\" "
      "nodeset=\"0x{3:x}\" "
      "complete_nodeset=\"0x{3:x}\">{4}</object>\n",
      head, threads >> 32, threads & 0xffffffff, nodes, inside);
}

std::string xml_node(int node, std::uint64_t threads) {
  return xml_object(formatted(R"(type="NUMANode" os_index="{}" local_memory="1073741824")", node),
                    threads, 1U << node);
}

std::string xml_gpu(int gpu) {
  return formatted(
      R"(<object type="PCIDev" pci_busid="0000:{:02x}:00.0" pci_type="0302 [10de:2330] [10de:16c1] a1"/>)",
      16 + gpu);
}

std::string xml_socket(int socket) {
  const unsigned node = 1U << socket;
  std::string inside = xml_node(socket, threads_of_cores(16 * socket, 16));
  for (int first = 16 * socket; first < 16 * socket + 16; first += 8) {
    std::string cores;
    for (int core = first; core < first + 8; ++core) {
      std::string threads;
      for (const int thread : {core, core + 32}) {
        threads += xml_object(formatted(R"(type="PU" os_index="{}")", thread),
                              std::uint64_t{1} << thread, node);
      }
      cores += xml_object(formatted(R"(type="Core" os_index="{}")", core),
                          threads_of_cores(core, 1), node, threads);
    }
    inside += xml_object(R"(type="L3Cache" cache_size="33554432" depth="3" cache_type="0")",
                         threads_of_cores(first, 8), node, cores);
  }
  if (socket == 1)
    inside += xml_object(R"(type="Group" dont_merge="1")", 0, 4, xml_node(2, 0) + xml_gpu(8));
  for (int gpu = 4 * socket; gpu < 4 * socket + 4; ++gpu) inside += xml_gpu(gpu);
  return xml_object(formatted(R"(type="Package" os_index="{}")", socket),
                    threads_of_cores(16 * socket, 16), socket == 1 ? 6 : 1, inside);
}

Topology topology_from(const char* variable, const char* value) {
  setenv(variable, value, 1);
  Topology topology(Topology::Pci::read);
  unsetenv(variable);
  return topology;
}

}  // namespace

Topology two_sockets(const std::string& allowed) {
  const std::string name = formatted("{}/two-sockets-{}.xml", testing::TempDir(), getpid());
  const std::string head = formatted(
      R"(type="Machine" os_index="0" allowed_cpuset="{}" allowed_nodeset="0x7")", allowed);
  write_whole_file(name,
                   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE topology SYSTEM "
                   "\"hwloc2.dtd\">\n<topology version=\"2.0\">" +
                       xml_object(head, UINT64_MAX, 7, xml_socket(0) + xml_socket(1)) +
                       "</topology>\n");
  Topology topology = topology_from("HWLOC_XMLFILE", name.c_str());
  std::filesystem::remove(name);
  return topology;
}

Topology synthetic_machine(const char* description) {
  return topology_from("HWLOC_SYNTHETIC", description);
}

std::vector<Spec> gpus_in_sockets(int count) {
  std::vector<Spec> gpus;
  gpus.reserve(count);
  for (int gpu = 0; gpu < count; ++gpu) {
    gpus.push_back({.id = formatted("cuda:{}", gpu),
                    .name = "GPU",
                    .uuid = formatted("GPU-{}", gpu),
                    .pci_address = formatted("0000:{:02x}:00.0", 16 + gpu),
                    .gpu = true});
  }
  return gpus;
}

Result result_with_fast_cores(const std::vector<int>& fast) {
  Result result{.series = {"cores.roundtrip"},
                .hosts = {{"node", HostTopology{.threads = 64}}},
                .devices = {{"node", gpus_in_sockets(1).front()}}};
  for (int core = 0; core < 32; ++core) {
    const double seconds = (std::ranges::count(fast, core) > 0 ? 0.7e-3 : 1e-3) - core * 1e-8;
    result.measurements.push_back(
        {.host = "node",
         .device = "cuda:0",
         .subject = {"cores.roundtrip",
                     "pinned",
                     {{"core", core}, {"node", core / 16}, {"cache", core / 8}}},
         .seconds = Estimate{seconds, 0.99 * seconds, 1.01 * seconds, 20},
         .metric = Metric::latency});
  }
  return result;
}

}  // namespace gpudyno
