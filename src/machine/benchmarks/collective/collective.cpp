// Collectives within each host and then across hosts, and whom to blame where one goes wrong.
#include <algorithm>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/collective/narrowing.hpp"
#include "machine/benchmarks/collective/teams.hpp"

namespace gpudyno {
namespace {

GpuTeam team_of(const std::vector<GpuTeam>& parts) {
  GpuTeam all;
  for (const GpuTeam& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

bool has_gone_wrong(const Measurement& one) {
  return one.status == Status::wrong || one.status == Status::failed;
}

class CollectiveRun {
 public:
  CollectiveRun(Teams& teams, Result& result) : teams_(&teams), result_(&result) {
    std::map<std::string, GpuTeam> by_host;
    for (std::size_t i = 0; i < teams.gpus().size(); ++i) {
      if (device_of(i) != nullptr) by_host[teams.gpus()[i].host].push_back(i);
    }
    for (const auto& [name, gpus] : by_host) hosts_.push_back(gpus);
  }

  void measure(const std::string& benchmark) {
    benchmark_ = benchmark;
    measure_within_hosts();
    if (hosts_.size() < 2 || interrupted()) return;
    const std::vector<GpuTeam> hosts = hosts_;
    const TeamOutcome all = teams_->run(benchmark_, {team_of(hosts)}).front();
    if (has_gone_wrong(all.measured)) {
      blame_failure(all, hosts, true);
      hosts_.clear();
      return;
    }
    record(all.measured, *device_of(hosts.front().front()));
    // The network has no known limit, so only pairs can show a slow host. Once is enough.
    if (all.measured.seconds && !std::exchange(compared_hosts_, true)) {
      blame_slowness(hosts, true, "");
    }
  }

  void keep_records() {
    for (std::size_t gpu = 0; gpu < teams_->gpus().size(); ++gpu) {
      DeviceRecord* device = device_of(gpu);
      if (device == nullptr || !device->sensors) continue;
      merge_records(device->sensors->records, teams_->gpus()[gpu].records);
    }
  }

 private:
  [[nodiscard]] DeviceRecord* device_of(std::size_t gpu) const {
    const TeamGpu& wanted = teams_->gpus()[gpu];
    const auto found = std::ranges::find_if(result_->devices, [&](const DeviceRecord& device) {
      return device.host == wanted.host && device_key(device.spec) == device_key(wanted.spec);
    });
    return found == result_->devices.end() ? nullptr : &*found;
  }

  [[nodiscard]] Host& host_of(const GpuTeam& part) const {
    return *std::ranges::find(result_->hosts, teams_->gpus()[part.front()].host, &Host::name);
  }

  [[nodiscard]] std::string name_of_part(const GpuTeam& part, bool is_host) const {
    return is_host ? "the host " + host_of(part).name : device_of(part.front())->spec.id;
  }

  void record(Measurement one, const DeviceRecord& device) {
    one.host = device.host;
    one.device = device.spec.id;
    result_->measurements.push_back(std::move(one));
  }

  /// A host that goes wrong by itself takes no further part.
  void measure_within_hosts() {
    std::vector<GpuTeam> teams = hosts_;
    std::erase_if(teams, [](const GpuTeam& gpus) { return gpus.size() < 2; });
    const std::vector<TeamOutcome> outcomes = teams_->run(benchmark_, teams);
    const auto design = [&](std::size_t i) {
      return std::pair(teams[i].size(), teams_->gpus()[teams[i].front()].spec.name);
    };
    std::map<std::pair<std::size_t, std::string>, double> best;
    for (std::size_t i = 0; i < teams.size(); ++i) {
      const Measurement& one = outcomes[i].measured;
      if (one.seconds) best[design(i)] = std::max(best[design(i)], one.figure());
    }
    for (std::size_t i = 0; i < teams.size() && !interrupted(); ++i) {
      const Measurement& one = outcomes[i].measured;
      std::vector<GpuTeam> gpus;
      for (const std::size_t gpu : teams[i]) gpus.push_back({gpu});
      if (has_gone_wrong(one)) {
        blame_failure(outcomes[i], gpus, false);
        std::erase(hosts_, teams[i]);
        continue;
      }
      record(one, *device_of(teams[i].front()));
      if (one.seconds) judge_rate(one, best[design(i)], gpus);
    }
  }

  void judge_rate(const Measurement& one, double best_of_design, const std::vector<GpuTeam>& gpus) {
    // Eight H100s reach 77% of their links' rate, but only with a long message.
    const bool under_limit = one.limit && one.limit->share < 0.4 &&
                             one.subject.integer("bytes") >= std::int64_t{128 * MiB};
    if (!under_limit && one.figure() >= 0.7 * best_of_design) return;
    const std::string evidence =
        formatted("{} gave {}, where {} {}.", benchmark_, format_bandwidth(one.figure()),
                  under_limit ? "the NVLinks carry" : "another host of its design gives",
                  format_bandwidth(under_limit ? one.limit->value : best_of_design));
    // Without NVLink between all of them, pairs differ by design.
    if (one.limit && blame_slowness(gpus, false, evidence + " ")) return;
    host_of(gpus.front()).problems.push_back(slow_collective(evidence));
  }

  static Problem slow_collective(const std::string& message) {
    return {"slow-collective", message,
            "Look at 'nvidia-smi topo -m' and the network's ports, and run again with "
            "NCCL_DEBUG=INFO to see which paths NCCL takes."};
  }

  Culprits narrow(const std::vector<GpuTeam>& parts, bool by_speed, bool suspected) {
    const auto try_pairs = [&](const std::vector<PartPair>& pairs) {
      std::vector<GpuTeam> teams;
      teams.reserve(pairs.size());
      for (const auto& [a, b] : pairs) teams.push_back(team_of({parts[a], parts[b]}));
      std::vector<double> rates;
      for (const TeamOutcome& one : teams_->run(benchmark_, teams)) {
        rates.push_back(one.measured.seconds ? one.measured.figure() : 0);
      }
      return rates;
    };
    const Culprits found = narrow_down({parts.size(), by_speed, suspected}, try_pairs);
    return interrupted() ? Culprits() : found;
  }

  /// Returns whether any part was blamed.
  bool blame_slowness(const std::vector<GpuTeam>& parts, bool are_hosts, const std::string& lead) {
    // Hosts with other numbers of GPUs have other rates.
    if (std::ranges::adjacent_find(parts, std::not_equal_to(), &GpuTeam::size) != parts.end()) {
      return false;
    }
    const Culprits found = narrow(parts, true, !lead.empty());
    const auto blame = [&](std::size_t part, const std::string& partners) {
      (are_hosts ? host_of(parts[part]).problems : device_of(parts[part].front())->problems)
          .push_back(
              slow_collective(formatted("{}In pairs, {} is under 70% of the others' rate with {}.",
                                        lead, name_of_part(parts[part], are_hosts), partners)));
    };
    for (const std::size_t part : found.parts) blame(part, "every partner");
    for (const auto& [a, b] : found.links) blame(a, name_of_part(parts[b], are_hosts) + " alone");
    return !found.empty();
  }

  void blame_failure(const TeamOutcome& outcome, const std::vector<GpuTeam>& parts,
                     bool are_hosts) {
    const auto blame = [&](std::size_t part, const std::string& why) {
      Measurement one = outcome.measured;
      one.reason += "; " + why;
      // What is a host's fault stands under its CPU, if that was measured, and accuses no GPU.
      const auto cpu = std::ranges::find_if(result_->devices, [&](const DeviceRecord& device) {
        return are_hosts && device.spec.is_cpu() && device.host == host_of(parts[part]).name;
      });
      record(one, cpu != result_->devices.end() ? *cpu : *device_of(parts[part].front()));
    };
    const auto name = [&](std::size_t part) { return name_of_part(parts[part], are_hosts); };
    std::vector<std::size_t> dead;
    for (std::size_t part = 0; part < parts.size(); ++part) {
      if (std::ranges::find_first_of(parts[part], outcome.died) != parts[part].end()) {
        dead.push_back(part);
      }
    }
    if (dead.size() == 1) {
      blame(dead.front(), formatted("that was on {}", name(dead.front())));
      return;
    }
    const Culprits found = narrow(parts, false, true);
    for (const std::size_t part : found.parts) {
      blame(part, formatted("in pairs, {} fails with every partner", name(part)));
    }
    for (const auto& [a, b] : found.links) {
      blame(a, formatted("in pairs, only the link between {} and {} fails", name(a), name(b)));
    }
    if (!found.empty() || interrupted()) return;
    if (outcome.measured.status == Status::wrong) {
      blame(0, "pairs do not show which GPU is at fault");
      return;
    }
    host_of(parts.front())
        .problems.push_back(
            {"collective-failed",
             formatted(
                 "{} failed {}: {}. No one GPU, link or host stands out, so the likely cause "
                 "is NCCL's set-up: too small a /dev/shm, the IOMMU, or the network interface.",
                 benchmark_, are_hosts ? "across hosts" : "on this host", outcome.measured.reason),
             "Run 'gpudyno run collective' with NCCL_DEBUG=INFO."});
  }

  Teams* teams_;
  Result* result_;
  std::string benchmark_;
  std::vector<GpuTeam> hosts_;
  bool compared_hosts_ = false;
};

void measure_collectives(Cluster& cluster, const std::vector<std::string>& benchmarks, bool quick,
                         Result& result, const ShowProgress& progress) {
  if (!cluster.leads()) {
    follow_team_orders(cluster.world());
    return;
  }
  Teams teams(cluster, quick);
  CollectiveRun run(teams, result);
  for (const std::string& benchmark : benchmarks) {
    if (interrupted()) break;
    progress(1, benchmark);
    run.measure(benchmark);
  }
  run.keep_records();
  result.complete = result.complete && !interrupted();
}

}  // namespace

Group collective_group() {
  return {.name = "collective",
          .headlines = {"collective.allreduce"},
          .extras = {"collective.allgather", "collective.alltoall"},
          .applies = [](const Spec&) { return false; },
          .spanning = {measure_collectives, collective_job}};
}

}  // namespace gpudyno
