#include <cstdlib>

#include "core/format.hpp"
#include "core/rated.hpp"
#include "device/absent_gpus.hpp"
#include "device/cuda/cuda.hpp"
#include "device/cuda/cuda_api.hpp"
#include "device/nvml.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

std::string cuda_version_text(int version) {
  return formatted("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

Problem no_visible_gpu() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return {
      "no-visible-device", "The NVIDIA driver is installed, but it shows no GPU.",
      visible != nullptr
          ? formatted("CUDA_VISIBLE_DEVICES is '{}': unset it or name a GPU.", visible)
          : "Look at nvidia-smi. A container needs --gpus, and a batch job must ask for a GPU."};
}

/// Asks the driver itself: the runtime gives the same error for a missing and an old driver.
std::optional<Problem> driver_problem() {
  std::optional<SharedLibrary> library;
  try {
    library.emplace(std::vector<std::string>{"libcuda.so.1"}, "the NVIDIA driver");
  } catch (const Error&) {
    return Problem{"no-driver", "No NVIDIA driver is installed: libcuda.so.1 is missing.",
                   "If this machine has an NVIDIA GPU, install its driver (under WSL2, in "
                   "Windows). A container needs --gpus."};
  }
  int version = 0;
  library->get<decltype(cuDriverGetVersion)>("cuDriverGetVersion")(&version);
  constexpr int needed = CUDART_VERSION / 1000 * 1000;
  if (version > 0 && version < needed) {
    return Problem{"driver-too-old",
                   formatted("The NVIDIA driver is too old: it serves {}, and this build needs {}.",
                             cuda_version_text(version), cuda_version_text(needed)),
                   "Update the driver (CUDA 13 needs 580, CUDA 12 needs 525), or build gpudyno "
                   "with an older toolkit."};
  }
  const CUresult status = library->get<decltype(cuInit)>("cuInit")(0);
  if (status == CUDA_SUCCESS) return std::nullopt;
  if (status == CUDA_ERROR_NO_DEVICE) return no_visible_gpu();
  if (status == CUDA_ERROR_SYSTEM_NOT_READY) {
    return Problem{"driver-failed",
                   "CUDA's error 802 says that the system is not yet initialised. On a board with "
                   "NVSwitches that means that the fabric manager is not running.",
                   "Look at 'systemctl status nvidia-fabricmanager', and start it. Its version "
                   "must be the driver's."};
  }
  return Problem{"driver-failed",
                 formatted("The NVIDIA driver did not start: {}.",
                           cudaGetErrorString(static_cast<cudaError_t>(status))),
                 "Look at nvidia-smi and dmesg. After a driver update, reboot."};
}

Spec describe_cuda(int ordinal) {
  cudaDeviceProp gpu = {};
  check_cuda(cudaGetDeviceProperties(&gpu, ordinal), "describing the GPU");
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, ordinal), "describing the GPU");
    return value;
  };
  // Under MIG only this call is promised to give the slice's UUID, and not its GPU's.
  CUuuid uuid = gpu.uuid;
  if (auto* ask = cuda_driver().library.find<CUresult(CUuuid*, CUdevice)>("cuDeviceGetUuid_v2")) {
    check_cuda(ask(&uuid, ordinal), "describing the GPU");
  }
  int driver = 0;
  check_cuda(cudaDriverGetVersion(&driver), "asking for the driver's version");

  Spec spec{.id = formatted("cuda:{}", ordinal),
            .name = gpu.name,
            .uuid = "GPU-" + format_uuid(reinterpret_cast<const unsigned char*>(uuid.bytes)),
            .pci_address =
                formatted("{:04x}:{:02x}:{:02x}.0", gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID),
            .architecture = formatted("sm_{}{}", gpu.major, gpu.minor),
            .driver = cuda_version_text(driver),
            .gpu = true,
            .integrated = gpu.integrated != 0,
            .sms = gpu.multiProcessorCount,
            .threads = gpu.maxThreadsPerBlock,
            .operations_per_clock = cuda_operations_per_clock(gpu.major, gpu.minor),
            .memory_bytes = gpu.totalGlobalMem,
            .last_cache_bytes = gpu.l2CacheSize,
            .ecc = gpu.ECCEnabled != 0,
            .watchdog = attribute(cudaDevAttrKernelExecTimeout) != 0};
  if (const int kilohertz = attribute(cudaDevAttrClockRate)) spec.clock_hz = 1e3 * kilohertz;
  // An integrated GPU reports clocks that are not its memory's.
  const int memory_kilohertz = attribute(cudaDevAttrMemoryClockRate);
  if (!spec.integrated && memory_kilohertz > 0 && gpu.memoryBusWidth > 0) {
    spec.memory_clock_hz = 1e3 * memory_kilohertz;
    spec.memory_bus_bits = gpu.memoryBusWidth;
  }
  ByType& per_clock = spec.operations_per_clock;
  const int ratio = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  if (per_clock.f32 && ratio > 0) per_clock.f64 = *per_clock.f32 / ratio;
  add_nvml_facts(spec);
  spec.rated = rated_limits(spec);
  return spec;
}

}  // namespace

Discovery discover_cuda() {
  Discovery found{.problem = driver_problem()};
  if (!found.problem) {
    int count = 0;
    check_cuda(cudaGetDeviceCount(&count), "counting the GPUs");
    for (int ordinal = 0; ordinal < count; ++ordinal)
      found.devices.push_back(describe_cuda(ordinal));
    if (count == 0) found.problem = no_visible_gpu();
  }
  if (!found.problem || found.problem->code == "no-visible-device") {
    found.absent = absent_gpus(views_of(found.devices));
  }
  return found;
}

}  // namespace gpudyno
