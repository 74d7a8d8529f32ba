#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpudyno {

/// A PCI Express link.
struct Link {
  int generation = 0;
  int width = 0;

  bool operator==(const Link&) const = default;
};

/// A figure for each type of number. A fused multiply-add counts as two operations.
struct ByType {
  std::optional<double> f32;
  std::optional<double> f64;
  std::optional<double> f16;
  std::optional<double> i32;
};

/// What the hardware could do at best: bytes per second, and operations per second.
struct Rated {
  std::optional<double> memory;
  std::optional<double> link;  ///< Each way.
  ByType operations;
};

/// What a device says of itself. Whatever it does not say stays empty.
struct Spec {
  std::string id;  ///< "cpu", "cuda:N" or "opencl:N".
  std::string name;
  std::string uuid;
  std::string pci_address;
  std::string architecture;  ///< "sm_90", "AVX2", "OpenCL 3.0".
  std::string driver;

  bool gpu = false;         ///< False for the CPU, also as seen through OpenCL.
  bool integrated = false;  ///< Its memory is the host's.
  int sms = 0;              ///< SMs, compute units, or the cores in use.
  int threads = 0;          ///< On "cpu" the threads in use; elsewhere the largest block.
  std::optional<double> clock_hz;
  bool clock_measured = false;  ///< The system gave no top clock, so it was timed.
  ByType operations_per_clock;  ///< Of one SM.

  std::uint64_t memory_bytes = 0;
  std::optional<std::uint64_t> largest_buffer_bytes;
  std::optional<double> memory_clock_hz;
  std::optional<int> memory_bus_bits;
  std::optional<std::uint64_t> last_cache_bytes;  ///< All of its instances together.
  std::vector<std::uint64_t> cache_bytes;         ///< What one core sees, from level 1 out.
  std::optional<bool> ecc;

  std::optional<Link> link;      ///< The best that GPU and slot can agree on.
  std::optional<bool> watchdog;  ///< A display driver ends long kernels.
  Rated rated;

  std::string serial;
  std::optional<int> module;  ///< Its place on an HGX board.
  std::string vbios;
  std::string firmware;  ///< Of its GSP.

  [[nodiscard]] bool is_cpu() const { return id == "cpu"; }
  [[nodiscard]] bool is_cuda() const { return id.starts_with("cuda:"); }
  [[nodiscard]] bool is_opencl() const { return id.starts_with("opencl:"); }
};

/// Why a back end or a device could not be used.
struct Problem {
  std::string code;
  std::string message;
  std::string advice;
  std::string pci_address;  ///< Of a GPU that is in no list.
};

}  // namespace gpudyno
