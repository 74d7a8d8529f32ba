#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/spec.hpp"

namespace gpudyno {

/// What CUDA and NVML show of a host's GPUs.
struct GpuViews {
  std::vector<Spec> cuda;
  std::optional<std::string> visible;  ///< CUDA_VISIBLE_DEVICES
  /// Whether NVML reaches the GPU at an address, and whether that GPU is split by MIG.
  std::function<bool(const std::string&)> answers;
  std::function<bool(const std::string&)> is_split;
};

/// Those of this process.
GpuViews views_of(const std::vector<Spec>& cuda);

/// A Problem for each GPU that NVIDIA's driver has taken and this process may use, and that CUDA
/// does not show. A container or a job sees the whole host's bus, but only its own device files.
std::vector<Problem> absent_gpus(const GpuViews& views, const std::filesystem::path& root = "/");

}  // namespace gpudyno
