#include "place/seating_text.hpp"

#include <nlohmann/json.hpp>

#include "analysis/core_ranking.hpp"
#include "core/format.hpp"

namespace gpudyno {
namespace {

/// `bits` are ascending, and may be past any machine word.
std::string hexadecimal_mask(const std::vector<int>& bits) {
  std::vector<unsigned> digits(bits.back() / 4 + 1);
  for (const int bit : bits) digits[digits.size() - 1 - bit / 4] |= 1U << (bit % 4);
  std::string text = "0x";
  for (const unsigned digit : digits) text += formatted("{:x}", digit);
  return text;
}

}  // namespace

std::string describe_seat(const Seat& seat) {
  const std::vector<int> threads = threads_of(seat.preference.cores);
  return formatted("{} ({}): {} {}, memory on NUMA {} {}", seat.card.id, seat.card.name,
                   threads.size() == 1 ? "core" : "cores", number_ranges(threads),
                   seat.nodes().size() == 1 ? "node" : "nodes", number_ranges(seat.nodes()));
}

std::string numactl_command(const Seat& seat) {
  return formatted("numactl --physcpubind={} --membind={} PROGRAM",
                   number_ranges(threads_of(seat.preference.cores)), number_ranges(seat.nodes()));
}

std::string mpirun_command(const std::vector<Seat>& seats) {
  // mpirun's own options count cores differently in each version, and cannot bind memory by rank.
  std::vector<std::string> ranks;
  ranks.reserve(seats.size());
  for (const Seat& seat : seats) ranks.push_back("-np 1 " + numactl_command(seat));
  return "mpirun --bind-to none " + joined(ranks, " : ");
}

std::string srun_command(const std::vector<Seat>& seats) {
  std::vector<std::string> threads;
  std::vector<std::string> nodes;
  for (const Seat& seat : seats) {
    threads.push_back(hexadecimal_mask(threads_of(seat.preference.cores)));
    nodes.push_back(hexadecimal_mask(seat.nodes()));
  }
  return formatted(
      "srun --ntasks-per-node={} --cpu-bind=mask_cpu:{} --mem-bind=mask_mem:{} PROGRAM",
      seats.size(), joined(threads, ","), joined(nodes, ","));
}

std::string seating_to_json(const std::vector<Seat>& seats, const Launch& launch,
                            const std::string& host) {
  nlohmann::ordered_json document{{"schema", 1}, {"host", host}};
  if (launch.launcher != Launch::Launcher::none) {
    document["launcher"] = launch.launcher_name();
    document["local_rank"] = launch.local_rank;
  }
  for (const Seat& seat : seats) {
    nlohmann::ordered_json one{{"device", seat.card.id},
                               {"name", seat.card.name},
                               {"cpus", threads_of(seat.preference.cores)},
                               {"memory_nodes", seat.nodes()},
                               {"source", seat.preference.measured ? "result" : "topology"},
                               {"reason", seat.preference.reason},
                               {"numactl", numactl_command(seat)}};
    if (!seat.card.uuid.empty()) one["uuid"] = seat.card.uuid;
    document["placements"].push_back(one);
  }
  document["mpirun"] = mpirun_command(seats);
  document["slurm"] = srun_command(seats);
  return document.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace gpudyno
