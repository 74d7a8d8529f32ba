#pragma once

#include <optional>
#include <string>

#include "machine/benchmarks/gemm/size.hpp"

namespace gpudyno::offload {

/// A piece of a program that might go to a GPU. Amounts are for one pass, in bytes.
struct OffloadJob {
  std::string type = "f32";
  double operations = 0;
  double up = 0;
  double down = 0;
  double touched = 0;  ///< Read and written in the device's memory.
  double held = 0;     ///< The least memory that it needs there.
  /// Operations grow as this power of the bytes.
  double growth = 1;
  /// The passes between one upload and its download.
  double reuse = 1;
  std::optional<gemm::Shape> gemm_size;  ///< Set if it is just that.
  bool plain_fma = false;                ///< It cannot reach a GEMM's rate.
  std::string host_memory = "pinned";    ///< A variant of the transfer benchmarks.
  std::optional<double> cpu_seconds;     ///< Of one pass, as the user measured it.
  std::optional<double> share;           ///< Of the program's time on the CPU.

  /// The same job with `factor` times the bytes.
  [[nodiscard]] OffloadJob scaled(double factor) const;
};

/// The options of `gpudyno offload` as they were typed.
struct JobWords {
  using Word = std::optional<std::string>;
  Word product, add, operations, up, down, touched, growth;
  Word type, like, host_memory, reuse, share, cpu_time, program_time;
};

/// Throws an input Error that names the option.
OffloadJob parse_job(const JobWords& words);

}  // namespace gpudyno::offload
