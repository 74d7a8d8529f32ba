// What a launcher such as mpirun, srun or torchrun has told this process, through its environment.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpudyno {

struct Launch {
  enum class Launcher : std::uint8_t { none, open_mpi, mpich, slurm, torchrun, pals, flux };

  Launcher launcher = Launcher::none;
  int local_rank = 0;
  std::optional<int> local_ranks;  ///< On this host.
  std::optional<int> ranks;        ///< On all hosts.

  /// On all hosts, at the least.
  [[nodiscard]] int tasks() const;
  /// Whether this host has, or may have, other tasks.
  [[nodiscard]] bool has_neighbours() const;
  [[nodiscard]] std::string launcher_name() const;
  /// How to ask this launcher for every core.
  [[nodiscard]] std::string unbinding_option() const;
};

/// Of nested launchers the innermost counts. Throws an input Error for a malformed variable.
Launch read_launch();

}  // namespace gpudyno
