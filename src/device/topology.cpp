#include "device/topology.hpp"

#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

/// Room for the 8192 threads that Linux can be built for.
using AffinityMask = std::array<cpu_set_t, 8>;

std::vector<hwloc_obj_t> caches_above(hwloc_topology_t topology, int thread) {
  std::vector<hwloc_obj_t> caches;
  for (hwloc_obj_t object = hwloc_get_pu_obj_by_os_index(topology, thread); object != nullptr;
       object = object->parent) {
    if (hwloc_obj_type_is_dcache(object->type) != 0) caches.push_back(object);
  }
  return caches;
}

hwloc_obj_t core_above(hwloc_topology_t topology, int thread) {
  hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(topology, thread);
  hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
  return core != nullptr ? core : unit;
}

/// Nodes without processors (HBM, CXL) hang further up the tree, or after the ordinary one.
int node_of(hwloc_obj_t unit) {
  hwloc_obj_t object = unit;
  while (object->memory_arity == 0 && object->parent != nullptr) object = object->parent;
  while (object->memory_first_child != nullptr) object = object->memory_first_child;
  return object->type == HWLOC_OBJ_NUMANODE ? static_cast<int>(object->os_index) : 0;
}

}  // namespace

std::vector<int> threads_of(const std::vector<Core>& cores) {
  std::set<int> threads;
  for (const Core& core : cores) threads.insert(core.threads.begin(), core.threads.end());
  return {threads.begin(), threads.end()};
}

std::vector<int> thread_affinity() {
  AffinityMask mask = {};
  sched_getaffinity(0, sizeof mask, mask.data());
  std::vector<int> threads;
  for (std::size_t thread = 0; thread < 8 * sizeof mask; ++thread) {
    if (CPU_ISSET_S(thread, sizeof mask, mask.data())) threads.push_back(static_cast<int>(thread));
  }
  return threads;
}

void set_thread_affinity(const std::vector<int>& threads) {
  AffinityMask mask = {};
  for (const int thread : threads) CPU_SET_S(thread, sizeof mask, mask.data());
  // Where binding is refused the thread simply stays free to move.
  sched_setaffinity(0, sizeof mask, mask.data());
}

Topology::Topology(Pci pci) {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) == 0) topology_ = {raw, hwloc_topology_destroy};
  // hwloc's plug-ins would start the GPU drivers in this process.
  for (const char* component : {"opencl", "cuda", "nvml", "rsmi", "levelzero", "gl", "pci"}) {
    if (raw == nullptr) break;
    hwloc_topology_set_components(raw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
  }
  if (raw != nullptr && pci == Pci::read) {
    hwloc_topology_set_type_filter(raw, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
  }
  if (raw == nullptr || hwloc_topology_load(raw) != 0) {
    throw Error(Error::Kind::failure, "hwloc could not read this machine's topology");
  }
  // hwloc knows the cpuset but not taskset. A synthetic machine has nothing to do with either.
  const bool real = hwloc_topology_is_thissystem(raw) != 0;
  const std::vector<int> affinity = thread_affinity();
  for (int i = 0; i < threads(); ++i) {
    const auto thread = static_cast<int>(hwloc_get_obj_by_type(raw, HWLOC_OBJ_PU, i)->os_index);
    if (!real || std::ranges::binary_search(affinity, thread)) allowed_.push_back(thread);
  }
}

int Topology::packages() const {
  return hwloc_get_nbobjs_by_type(topology_.get(), HWLOC_OBJ_PACKAGE);
}

int Topology::numa_nodes() const {
  return hwloc_get_nbobjs_by_type(topology_.get(), HWLOC_OBJ_NUMANODE);
}

int Topology::cores() const { return hwloc_get_nbobjs_by_type(topology_.get(), HWLOC_OBJ_CORE); }

int Topology::threads() const { return hwloc_get_nbobjs_by_type(topology_.get(), HWLOC_OBJ_PU); }

std::string Topology::model() const {
  hwloc_obj_t package = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0);
  const char* name = package != nullptr ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
  const std::string model = name != nullptr ? name : "CPU";
  return model.substr(0, model.find_last_not_of(' ') + 1);
}

std::uint64_t Topology::memory_bytes() const {
  return hwloc_get_root_obj(topology_.get())->total_memory;
}

std::vector<int> Topology::working_threads(std::optional<double> cores) const {
  // A part of a core cannot keep a thread busy without being throttled.
  const double quota = std::max(1.0, std::floor(cores.value_or(HUGE_VAL)));
  if (quota >= static_cast<double>(allowed_.size())) return allowed_;
  const auto count = static_cast<std::size_t>(quota);

  std::vector<int> firsts;
  std::vector<int> siblings;
  std::set<hwloc_obj_t> seen;
  for (const int thread : allowed_) {
    (seen.insert(core_above(topology_.get(), thread)).second ? firsts : siblings).push_back(thread);
  }
  std::vector<int> chosen;
  for (const std::vector<int>* pool : {&firsts, &siblings}) {
    const std::size_t taken = std::min(count - chosen.size(), pool->size());
    for (std::size_t i = 0; i < taken; ++i) chosen.push_back(pool->at(i * pool->size() / taken));
  }
  return chosen;
}

int Topology::cores_of(const std::vector<int>& threads) const {
  std::set<hwloc_obj_t> cores;
  for (const int thread : threads) cores.insert(core_above(topology_.get(), thread));
  return static_cast<int>(cores.size());
}

std::vector<std::uint64_t> Topology::caches_of(int thread) const {
  std::vector<std::uint64_t> sizes;
  for (hwloc_obj_t cache : caches_above(topology_.get(), thread)) {
    sizes.push_back(cache->attr->cache.size);
  }
  return sizes;
}

std::uint64_t Topology::last_cache_of(const std::vector<int>& threads) const {
  std::set<hwloc_obj_t> seen;
  std::uint64_t bytes = 0;
  for (const int thread : threads) {
    const std::vector<hwloc_obj_t> caches = caches_above(topology_.get(), thread);
    if (!caches.empty() && seen.insert(caches.back()).second) {
      bytes += caches.back()->attr->cache.size;
    }
  }
  return bytes;
}

std::vector<Core> Topology::allowed_cores() const {
  std::vector<Core> cores;
  hwloc_obj_t previous = nullptr;
  for (const int thread : allowed_) {
    hwloc_obj_t core = core_above(topology_.get(), thread);
    if (core != std::exchange(previous, core)) {
      const std::vector<hwloc_obj_t> caches = caches_above(topology_.get(), thread);
      cores.push_back(
          {.node = node_of(core),
           .cache = caches.empty() ? 0 : static_cast<int>(caches.back()->logical_index)});
    }
    cores.back().threads.push_back(thread);
  }
  return cores;
}

std::vector<Core> Topology::cores_near(const std::string& pci_address) const {
  const std::vector<Core> allowed = allowed_cores();
  std::vector<Core> near;
  // The GPU's own node may have no cores, or none that are allowed.
  for (hwloc_obj_t above = hwloc_get_pcidev_by_busidstring(topology_.get(), pci_address.c_str());
       above != nullptr && near.empty(); above = above->parent) {
    std::ranges::copy_if(allowed, std::back_inserter(near), [&](const Core& core) {
      return above->cpuset != nullptr && hwloc_bitmap_isset(above->cpuset, core.number()) != 0;
    });
  }
  return near;
}

bool Topology::bind_memory(const std::vector<int>& nodes) const {
  const Handle<hwloc_bitmap_t> set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const int node : nodes) hwloc_bitmap_set(set.get(), node);
  return hwloc_set_membind(topology_.get(), set.get(), HWLOC_MEMBIND_BIND,
                           HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_STRICT | HWLOC_MEMBIND_BYNODESET) ==
         0;
}

}  // namespace gpudyno
