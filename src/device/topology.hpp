#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/handle.hpp"
#include "device/cpu/quota.hpp"

struct hwloc_topology;

namespace gpudyno {

/// A physical core, as far as it is allowed.
struct Core {
  std::vector<int> threads;
  int node = 0;   ///< The NUMA node that holds its own memory.
  int cache = 0;  ///< Which of the outermost caches it shares.

  /// A core goes by the number of its first hardware thread.
  [[nodiscard]] int number() const { return threads.front(); }
  bool operator==(const Core&) const = default;
};

/// The machine's processors, and the part of them that the calling thread may use.
/// Hardware threads go by the operating system's numbers.
class Topology {
 public:
  /// Reading the PCI tree takes some tens of milliseconds.
  enum class Pci : std::uint8_t { skipped, read };

  explicit Topology(Pci pci = Pci::skipped);

  [[nodiscard]] int packages() const;
  [[nodiscard]] int numa_nodes() const;
  [[nodiscard]] int cores() const;
  [[nodiscard]] int threads() const;
  [[nodiscard]] std::string model() const;
  [[nodiscard]] std::uint64_t memory_bytes() const;

  [[nodiscard]] const std::vector<int>& allowed_threads() const { return allowed_; }
  /// The allowed threads that a quota of so many cores pays for: spread over the machine, and on
  /// different cores as long as there are any.
  [[nodiscard]] std::vector<int> working_threads(std::optional<double> cores = cpu_quota()) const;
  [[nodiscard]] int cores_of(const std::vector<int>& threads) const;
  /// The data caches above one thread, from level 1 out.
  [[nodiscard]] std::vector<std::uint64_t> caches_of(int thread) const;
  /// The outermost caches above these threads, added up.
  [[nodiscard]] std::uint64_t last_cache_of(const std::vector<int>& threads) const;

  /// Neighbours stand together.
  [[nodiscard]] std::vector<Core> allowed_cores() const;
  /// The allowed cores that are closest to a PCI device; none if the device is not in the tree.
  [[nodiscard]] std::vector<Core> cores_near(const std::string& pci_address) const;
  /// The calling thread's new pages will come from these NUMA nodes. False if that is refused.
  [[nodiscard]] bool bind_memory(const std::vector<int>& nodes) const;

 private:
  Handle<hwloc_topology*> topology_;
  std::vector<int> allowed_;
};

/// Their hardware threads, in ascending order.
std::vector<int> threads_of(const std::vector<Core>& cores);

/// The threads that the calling thread may run on.
std::vector<int> thread_affinity();
void set_thread_affinity(const std::vector<int>& threads);

}  // namespace gpudyno
