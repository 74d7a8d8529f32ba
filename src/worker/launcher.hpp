// What mpirun, srun or torchrun has told this process, through its environment.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpudyno {

struct Launch {
  enum class Launcher : std::uint8_t { none, open_mpi, mpich, slurm, torchrun };

  Launcher launcher = Launcher::none;
  int local_rank = 0;
  std::optional<int> local_ranks;  ///< On this host.
  std::optional<int> ranks;        ///< On all hosts.

  /// On all hosts, at the least.
  [[nodiscard]] int tasks() const { return ranks.value_or(local_ranks.value_or(local_rank + 1)); }
  [[nodiscard]] std::string launcher_name() const;
  /// How to ask this launcher for every core.
  [[nodiscard]] std::string unbinding_option() const;
};

/// Of nested launchers the innermost counts. Throws an input Error for a malformed variable.
Launch read_launch();

}  // namespace gpudyno
