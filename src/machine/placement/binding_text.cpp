#include "machine/placement/binding_text.hpp"

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "machine/benchmarks/cores/ranking.hpp"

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

std::string describe_binding(const Binding& binding) {
  const std::vector<int> threads = threads_of(binding.preference.cores);
  return formatted("{} ({}): {} {}, memory on NUMA {} {}", binding.gpu.id, binding.gpu.name,
                   threads.size() == 1 ? "core" : "cores", number_ranges(threads),
                   binding.nodes().size() == 1 ? "node" : "nodes", number_ranges(binding.nodes()));
}

std::string numactl_command(const Binding& binding) {
  return formatted("numactl --physcpubind={} --membind={} PROGRAM",
                   number_ranges(threads_of(binding.preference.cores)),
                   number_ranges(binding.nodes()));
}

std::string mpirun_command(const std::vector<Binding>& bindings) {
  // mpirun's own options count cores differently in each version, and cannot bind memory by rank.
  std::vector<std::string> ranks;
  ranks.reserve(bindings.size());
  for (const Binding& binding : bindings) ranks.push_back("-np 1 " + numactl_command(binding));
  return "mpirun --bind-to none " + joined(ranks, " : ");
}

std::string srun_command(const std::vector<Binding>& bindings) {
  std::vector<std::string> threads;
  std::vector<std::string> nodes;
  for (const Binding& binding : bindings) {
    threads.push_back(hexadecimal_mask(threads_of(binding.preference.cores)));
    nodes.push_back(hexadecimal_mask(binding.nodes()));
  }
  return formatted(
      "srun --ntasks-per-node={} --cpu-bind=mask_cpu:{} --mem-bind=mask_mem:{} PROGRAM",
      bindings.size(), joined(threads, ","), joined(nodes, ","));
}

std::string bindings_to_json(const std::vector<Binding>& bindings, const Launch& launch,
                             const std::string& host) {
  nlohmann::ordered_json document{{"schema", 1}, {"host", host}};
  if (launch.launcher != Launch::Launcher::none) {
    document["launcher"] = launch.launcher_name();
    document["local_rank"] = launch.local_rank;
  }
  for (const Binding& binding : bindings) {
    nlohmann::ordered_json one{{"device", binding.gpu.id},
                               {"name", binding.gpu.name},
                               {"cpus", threads_of(binding.preference.cores)},
                               {"memory_nodes", binding.nodes()},
                               {"source", binding.preference.measured ? "result" : "topology"},
                               {"reason", binding.preference.reason},
                               {"numactl", numactl_command(binding)}};
    if (!binding.gpu.uuid.empty()) one["uuid"] = binding.gpu.uuid;
    document["placements"].push_back(one);
  }
  document["mpirun"] = mpirun_command(bindings);
  document["slurm"] = srun_command(bindings);
  return document.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace gpudyno
