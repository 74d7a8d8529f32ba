#include "machine/run/run.hpp"

#include <algorithm>
#include <set>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/run/host_run.hpp"
#include "machine/run/repeat.hpp"
#include "machine/run/selection.hpp"
#include "worker/cluster.hpp"
#include "worker/this_host.hpp"

namespace gpudyno {
namespace {

std::size_t count_steps(const std::vector<SelectedGroup>& groups,
                        const std::vector<Spec>& devices) {
  std::size_t steps = 0;
  for (const auto& [group, benchmarks] : groups) {
    steps += std::ranges::count_if(devices, group->applies);
  }
  return steps;
}

bool spans(const SelectedGroup& one) { return one.group->spanning.measure != nullptr; }

std::string describe_needs(const Group& group) {
  std::vector<std::string> kinds;
  for (const char* id : {"cpu", "cuda:N", "opencl:N"}) {
    if (group.applies(Spec{.id = id})) kinds.emplace_back(id);
  }
  return formatted("The group {} runs on {}.", group.name, joined(kinds, " or "));
}

/// Why nothing of a group or a benchmark ran, if so.
std::optional<Problem> idleness_of(const std::string& name, const Group& group,
                                   const Result& result) {
  if (group.run != nullptr &&
      std::ranges::none_of(result.devices, group.applies, &DeviceRecord::spec)) {
    return Problem{"did-not-run", formatted("{} applies to none of the devices.", name),
                   describe_needs(group)};
  }
  const Measurement* skipped = nullptr;
  for (const Measurement& one : result.measurements) {
    if (one.subject.benchmark != name && one.subject.group() != name) continue;
    if (one.status != Status::skipped) return std::nullopt;
    skipped = &one;
  }
  if (skipped == nullptr && group.run == nullptr) {
    return Problem{"did-not-run", formatted("{} found too few GPUs to span.", name),
                   "Give it two CUDA GPUs or more, on one host or under MPI."};
  }
  if (skipped == nullptr) return std::nullopt;
  return Problem{"did-not-run", formatted("All of {} was skipped: {}.", name, skipped->reason),
                 "Remove that cause, or leave the name out."};
}

/// What was asked for by name and did not run must not pass on the strength of the rest.
void note_idle_names(const Catalog& catalog, const std::set<std::string>& names, Result& result) {
  if (result.hosts.empty()) return;
  for (const std::string& name : names) {
    const Group& group = *select_benchmarks(catalog, {name}, false).front().group;
    if (const auto problem = idleness_of(name, group, result))
      result.hosts.front().problems.push_back(*problem);
  }
}

[[noreturn]] void refuse_idle_run(const RunRequest& request,
                                  const std::vector<SelectedGroup>& groups,
                                  const Inventory& inventory) {
  std::string message = formatted("{} {} to none of the devices.", joined(request.names, ", "),
                                  request.names.size() == 1 ? "applies" : "apply");
  for (const SelectedGroup& one : groups) message += " " + describe_needs(*one.group);
  for (const Problem& problem : inventory.problems) {
    message += formatted(" {} {}", problem.message, problem.advice);
  }
  throw Error(Error::Kind::unavailable, message);
}

}  // namespace

Result measure_machine(const Catalog& catalog, const RunRequest& request,
                       const ShowProgress& progress) {
  const std::vector<SelectedGroup> groups = select_benchmarks(catalog, request.names, request.full);
  progress(0, "looking for devices");
  Supervisor supervisor;
  const Inventory inventory = choose_devices(through(supervisor), request.devices);
  const std::size_t steps = count_steps(groups, inventory.devices);
  if (steps == 0 && std::ranges::none_of(groups, spans) && !interrupted())
    refuse_idle_run(request, groups, inventory);
  for (const auto& [group, benchmarks] : groups) {
    if (group->require_room != nullptr) group->require_room(request.sizes, inventory.devices);
  }

  Result result = describe_machine("run", inventory);
  for (const auto& [group, benchmarks] : groups) {
    if (request.names.empty() && !request.full) break;
    if (group->run == nullptr) continue;
    result.series.insert(result.series.end(), benchmarks.begin(), benchmarks.end());
  }
  HostRun run(result, request, supervisor, [&](std::size_t done, const std::string& label) {
    progress(std::min(1.0, static_cast<double>(done) / static_cast<double>(steps)), label);
  });
  for (const Phase& phase : schedule(inventory.devices, groups)) run.measure(phase);
  repeat_faulty_timings(result, [&](DeviceRecord& device, const std::vector<std::string>& names) {
    if (names.empty()) return std::vector<Measurement>();
    const auto index = static_cast<std::size_t>(&device - result.devices.data());
    return run.measure_again({index, select_benchmarks(catalog, names, false)});
  });
  result.complete = !interrupted();
  return result;
}

std::optional<Result> measure_hosts(Cluster& cluster, const Catalog& catalog, RunRequest request,
                                    const ShowProgress& progress) {
  std::vector<SelectedGroup> spanning;
  const auto select = [&] {
    spanning = select_benchmarks(catalog, request.names, request.full);
    std::erase_if(spanning, std::not_fn(spans));
  };
  // Only the leader is to complain of a bad name.
  if (!cluster.agree(select)) return std::nullopt;
  select();
  const std::set<std::string> named(request.names.begin(), request.names.end());
  for (const auto& [group, benchmarks] : spanning) {
    const std::string& needed = group->spanning.needs;
    if (!request.names.empty() && !needed.empty()) request.names.push_back(needed);
  }
  std::optional<Result> result = cluster.measure("run", request.devices, Cluster::Sharing::in_turns,
                                                 [&](const std::vector<std::string>& devices) {
                                                   RunRequest own = request;
                                                   own.devices = devices;
                                                   return measure_machine(catalog, own, progress);
                                                 });
  for (const auto& [group, benchmarks] : spanning) {
    if (result) group->spanning.measure(cluster, benchmarks, request.quick, *result, progress);
  }
  if (result && result->complete) note_idle_names(catalog, named, *result);
  return result;
}

}  // namespace gpudyno
