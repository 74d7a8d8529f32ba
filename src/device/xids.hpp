// The driver's error reports: earlier ones from the kernel's log, and new ones from NVML.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/handle.hpp"
#include "core/sensors.hpp"
#include "device/nvml.hpp"

namespace gpudyno {

/// The text of /dev/kmsg. Empty if this process may not read it.
std::optional<std::string> read_kernel_log();

/// The latest of each code for the GPU at that address, since the driver last loaded. `now` is in
/// seconds since the boot.
std::vector<Xid> xids_in(std::string_view log, const std::string& pci_address, double now);

/// Hears a GPU's Xids from its making on.
class XidListener {
 public:
  explicit XidListener(const NvmlGpu& gpu);
  /// Those since the last call. It does not wait.
  std::vector<Xid> take();

 private:
  Handle<void*> events_;
};

}  // namespace gpudyno
