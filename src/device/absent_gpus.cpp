#include "device/absent_gpus.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/format.hpp"
#include "device/nvml.hpp"
#include "device/sysfs.hpp"

namespace gpudyno {
namespace {

/// The addresses. Asking for access obeys a cgroup's rules as opening does, and wakes no GPU.
std::vector<std::string> gpus_granted_to_us(const std::filesystem::path& root) {
  std::vector<std::string> granted;
  for (const std::filesystem::path& gpu : entries_of(root / "proc/driver/nvidia/gpus")) {
    const std::filesystem::path facts = gpu / "information";
    const std::string minor = value_in(facts, "Device Minor");
    if (minor.empty() || value_in(facts, "GPU Excluded") == "Yes") continue;
    if (access((root / ("dev/nvidia" + minor)).c_str(), R_OK | W_OK) == 0) {
      granted.push_back(gpu.filename());
    }
  }
  return granted;
}

/// CUDA reads the list up to its first entry that can name no GPU, such as -1.
std::size_t count_named_gpus(const std::string& list) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < list.size(); at = std::min(list.find(',', at), list.size()) + 1) {
    const bool number = list[at] >= '0' && list[at] <= '9';
    if (!number && list.compare(at, 4, "GPU-") != 0) break;
    ++count;
  }
  return count;
}

}  // namespace

GpuViews views_of(const std::vector<Spec>& cuda) {
  const auto gpu_at = [](const std::string& address) {
    return NvmlGpu::find({.pci_address = address});
  };
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return {.cuda = cuda,
          .visible = visible != nullptr ? std::optional<std::string>(visible) : std::nullopt,
          .answers =
              [=](const std::string& address) {
                const std::optional<NvmlGpu> gpu = gpu_at(address);
                return gpu && !gpu->is_lost() && !gpu->needs_reset();
              },
          .is_split =
              [=](const std::string& address) {
                const std::optional<NvmlGpu> gpu = gpu_at(address);
                return gpu && gpu->read_mig_mode().value_or(false);
              }};
}

std::vector<Problem> absent_gpus(const GpuViews& views, const std::filesystem::path& root) {
  // Who got all the GPUs that they named is not concerned with the others.
  if (views.visible && count_named_gpus(*views.visible) <= views.cuda.size()) return {};
  const std::vector<std::string> granted = gpus_granted_to_us(root);
  std::vector<std::string> absent = granted;
  std::erase_if(absent, [&](const std::string& address) {
    // CUDA does not give the function's number.
    return std::ranges::any_of(views.cuda, [&](const Spec& gpu) {
      return address.starts_with(gpu.pci_address.substr(0, gpu.pci_address.find('.') + 1));
    });
  });
  if (absent.empty()) return {};
  // The list, or MIG on any one GPU, makes CUDA hide sound GPUs too. NVML still reaches those.
  if (views.visible || std::ranges::any_of(granted, views.is_split)) {
    if (std::ranges::none_of(granted, views.answers) && !views.cuda.empty()) return {};
    std::erase_if(absent, views.answers);
  }
  std::vector<Problem> problems;
  problems.reserve(absent.size());
  for (const std::string& address : absent) {
    problems.push_back(
        {"gpu-absent",
         formatted(
             "The GPU at {} is on the bus and NVIDIA's driver has taken it, but it is not "
             "among the devices. The likely cause is that it failed to start, or fell off the bus.",
             address),
         "Look in dmesg for 'RmInitAdapter failed' and Xid 79, and power-cycle the host.",
         address});
  }
  return problems;
}

}  // namespace gpudyno
