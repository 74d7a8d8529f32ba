// What can be told of a GPU without giving it any work.
#pragma once

#include "core/sensors.hpp"
#include "device/nvml.hpp"

namespace gpudyno {

/// Its settings, error counts, links and earlier Xids.
Sensors read_gpu_state(const NvmlGpu& gpu, const std::string& pci_address);

/// Brings the few that are quick to read up to date: remaps, and whether it still answers.
void read_alarms(const NvmlGpu& gpu, Sensors& sensors);

/// All but the Xids.
GpuRecords read_records(const NvmlGpu& gpu);

/// Since the driver loaded, or over the GPU's life.
std::optional<std::uint64_t> read_ecc_errors(const NvmlGpu& gpu, bool uncorrected,
                                             bool lifetime = false);

}  // namespace gpudyno
