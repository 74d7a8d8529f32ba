#include "machine/run/run.hpp"

#include <algorithm>
#include <set>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/run/jobs.hpp"
#include "machine/run/repeat.hpp"
#include "machine/run/selection.hpp"
#include "machine/run/watch.hpp"
#include "worker/cluster.hpp"
#include "worker/this_host.hpp"

namespace gpudyno {
namespace {

/// Each hang costs a deadline, so a device that hangs on everything is given up.
constexpr int most_hangs = 3;

/// Takes one device through its groups, and turns each fault into a record.
class DeviceRun {
 public:
  DeviceRun(Supervisor& supervisor, DeviceRecord& device, std::vector<Measurement>& measurements)
      : supervisor_(&supervisor), device_(&device), measurements_(&measurements) {}

  void measure(const std::string& group, Assignment assignment,
               const std::function<void(const std::string&)>& show) {
    assignment_ = std::move(assignment);
    while (hangs_ < most_hangs) {
      std::optional<Subject> running;
      const auto announce = [&](const std::optional<Subject>& subject) {
        running = subject;
        if (subject) show(to_string(*subject));
      };
      const std::optional<Fault> fault =
          measure_in_worker(*supervisor_, device_->spec, group, assignment_,
                            {announce, [&](const Measurement& one) { record(one); }});
      if (!fault || fault->kind == Fault::Kind::interrupt) return;
      if (fault->kind == Fault::Kind::hang) ++hangs_;
      if (!running || std::ranges::count(assignment_.done, *running) > 0) {
        record_set_up_fault(*fault);
        return;
      }
      // A new worker goes through the group again, past what is done.
      record({.subject = *running, .status = Status::failed, .reason = fault->cause});
    }
    record_the_rest(Status::skipped, formatted("the device has hung {} times", most_hangs));
  }

 private:
  void record(Measurement measurement) {
    measurement.host = device_->host;
    measurement.device = device_->spec.id;
    assignment_.done.push_back(measurement.subject);
    measurements_->push_back(std::move(measurement));
  }

  /// A fault outside any case ends the group.
  void record_set_up_fault(const Fault& fault) {
    note_problem(fault, *device_);
    record_the_rest(fault.is_failure() ? Status::failed : Status::skipped, fault.cause);
  }

  /// A record for each benchmark that has none, or else for the one that was cut short.
  void record_the_rest(Status status, const std::string& reason) {
    std::vector<std::string> rest = assignment_.benchmarks;
    std::erase_if(rest, [&](const std::string& name) {
      return std::ranges::count(assignment_.done, name, &Subject::benchmark) > 0;
    });
    if (rest.empty()) rest.push_back(assignment_.done.back().benchmark);
    for (const std::string& name : rest) {
      record({.subject = {name}, .status = status, .reason = reason, .headline = true});
    }
  }

  Supervisor* supervisor_;
  DeviceRecord* device_;
  std::vector<Measurement>* measurements_;
  Assignment assignment_;
  int hangs_ = 0;
};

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
  const std::vector<Spec> gpus = distinct_gpus(inventory.devices);
  Watch watch(result.devices);
  double step = 0;
  const auto measure = [&](DeviceRecord& device, const std::vector<SelectedGroup>& chosen,
                           std::vector<Measurement>& measurements) {
    DeviceRun run(supervisor, device, measurements);
    const auto show = [&](const std::string& label) {
      progress(std::min(1.0, step / static_cast<double>(steps)), device.spec.id + " " + label);
      if (request.save && !result.measurements.empty()) request.save([&] { return result; });
    };
    for (const auto& [group, benchmarks] : chosen) {
      if (!group->applies(device.spec)) continue;
      show(group->name);
      watch.update(device, group->load);
      run.measure(group->name, {benchmarks, result.series, request.quick, gpus, {}, request.sizes},
                  show);
      ++step;
    }
    watch.update(device, Load::none);
  };
  for (DeviceRecord& device : result.devices) measure(device, groups, result.measurements);
  repeat_faulty_timings(result, [&](DeviceRecord& device, const std::vector<std::string>& names) {
    std::vector<Measurement> again;
    if (!names.empty()) measure(device, select_benchmarks(catalog, names, false), again);
    return again;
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
    if (!request.names.empty()) request.names.push_back(group->spanning.needs);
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
