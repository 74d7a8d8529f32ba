// Seats as people, scripts and launchers want them.
#pragma once

#include <string>
#include <vector>

#include "place/placement.hpp"

namespace gpudyno {

/// "cuda:0 (NVIDIA H100): cores 0-15, memory on NUMA node 0"
std::string describe_seat(const Seat& seat);

/// Commands that bind PROGRAM without gpudyno: the first to one seat, the others a rank to each.
std::string numactl_command(const Seat& seat);
std::string mpirun_command(const std::vector<Seat>& seats);
std::string srun_command(const std::vector<Seat>& seats);

std::string seating_to_json(const std::vector<Seat>& seats, const Launch& launch,
                            const std::string& host);

}  // namespace gpudyno
