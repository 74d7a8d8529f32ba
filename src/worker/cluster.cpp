#include "worker/cluster.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "core/interrupt.hpp"
#include "device/topology.hpp"
#include "result/codec.hpp"
#include "result/json.hpp"
#include "result/merge.hpp"
#include "worker/inventory.hpp"
#include "worker/this_host.hpp"

namespace gpudyno {

void fields(auto& visit, RankView& view) {
  visit("host", view.host);
  visit("threads", view.threads);
  visit("devices", view.devices);
}

void fields(auto& visit, RankAssignment& assignment) {
  visit("devices", assignment.devices);
  visit("threads", assignment.threads);
  visit("after", assignment.after);
  visit("before", assignment.before);
}

namespace {

/// The codes under which a rank's Error travels in its Result.
constexpr const char* usage_code = "bad-usage";
constexpr const char* unusable_code = "host-unusable";
constexpr const char* failure_code = "host-failed";

void keep_errors(std::vector<Problem>& problems, const std::function<void()>& step) {
  const auto keep = [&](const char* code, const std::string& cause) {
    const bool usage = code == usage_code;
    problems.push_back({code,
                        usage ? cause
                              : formatted("It could not be measured: {}{}", cause,
                                          cause.ends_with('.') ? "" : "."),
                        "Run gpudyno on that host alone."});
  };
  try {
    step();
  } catch (const Error& error) {
    const char* code = error.kind() == Error::Kind::failure ? failure_code : unusable_code;
    keep(error.kind() == Error::Kind::input ? usage_code : code, error.what());
  } catch (const std::exception& error) {
    keep(failure_code, error.what());
  }
}

/// A rank that lacks a device is no loss if another rank of its host has it.
void drop_what_others_made_up_for(Result& merged) {
  std::set<std::string> measured;
  std::set<std::string> with_gpus;
  for (const Measurement& one : merged.measurements) measured.insert(one.host);
  for (const DeviceRecord& device : merged.devices) {
    if (device.spec.is_cuda()) with_gpus.insert(device.host);
  }
  for (Host& host : merged.hosts) {
    std::erase_if(host.problems, [&](const Problem& problem) {
      return (problem.code == unusable_code && measured.contains(host.name)) ||
             (problem.code == "no-visible-device" && with_gpus.contains(host.name));
    });
  }
}

Result merge_ranks(std::vector<std::string> messages) {
  std::vector<Result> parts(messages.size());
  std::exception_ptr error;
  // Parsing is most of the work of merging a thousand hosts.
#pragma omp parallel for schedule(dynamic) if (messages.size() > 16)
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    try {
      parts[rank] = result_from_json(std::exchange(messages[rank], {}));
    } catch (...) {
#pragma omp critical
      error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
  for (Result& part : parts) {
    // Keeps the order of the ranks, and so the GPUs' numbers, the same in every run.
    part.started = parts.front().started;
    for (const Problem& problem : part.hosts.at(0).problems) {
      if (problem.code == usage_code) throw Error(Error::Kind::input, problem.message);
    }
  }
  Result merged = merge_results(std::move(parts));
  drop_what_others_made_up_for(merged);
  return merged;
}

/// Held by the task whose turn it is. Where it cannot be had, the task goes ahead.
Handle<FILE*> lock_this_host() {
  const std::string name = formatted("/tmp/gpudyno-{}.lock", getuid());
  const int descriptor =
      open(name.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  if (descriptor < 0) return {};
  flock(descriptor, LOCK_EX);
  return {fdopen(descriptor, "r"), std::fclose};
}

}  // namespace

bool Cluster::agree(const std::function<void()>& step) {
  std::exception_ptr error;
  try {
    if (leads()) step();
  } catch (...) {
    error = std::current_exception();
  }
  if (world_.scatter(std::vector<std::string>(world_.size(), error ? "stop" : "go")) == "go")
    return true;
  world_.leave();
  if (error) std::rethrow_exception(error);
  return false;
}

void Cluster::note_binding(Host& host, std::size_t own_threads) const {
  if (launch_.launcher == Launch::Launcher::none || !host.topology) return;
  const std::size_t used = host.topology->allowed_threads.size();
  const std::string advice = formatted("Start it with '{}'.", launch_.unbinding_option());
  if (std::cmp_less(used, host.topology->threads)) {
    host.problems.push_back(
        {"narrow-binding",
         formatted(
             "The launcher's binding hides cores: only {} of {} hardware threads were used, so the "
             "CPU's figures are low and the best core for a GPU may be missing.",
             used, host.topology->threads),
         advice});
  } else if (own_threads < used) {
    host.problems.push_back(
        {"pooled-binding",
         "The launcher's binding hides cores from each rank, so the host's ranks "
         "pooled theirs.",
         advice});
  }
}

Result Cluster::measure_alone(const std::vector<std::string>& wanted, const Measure& measure) {
  if (launch_.has_neighbours()) turn_ = lock_this_host();
  Result result = measure(wanted);
  ranks_ = {{host_name(), thread_affinity()}};
  for (const DeviceRecord& device : result.devices) ranks_[0].devices.push_back(device.spec);
  note_binding(result.hosts.at(0), SIZE_MAX);
  return result;
}

std::optional<Result> Cluster::measure(const std::string& command,
                                       const std::vector<std::string>& wanted, Sharing sharing,
                                       const Measure& measure) {
  if (world_.size() == 1) return measure_alone(wanted, measure);

  const auto start = std::chrono::steady_clock::now();
  Inventory seen;
  keep_errors(seen.problems, [&] {
    Supervisor supervisor;
    seen = choose_devices(through(supervisor), wanted);
  });
  const RankView view{host_name(), thread_affinity(), seen.devices};
  for (const std::string& message : world_.gather(dump(encode(view)), World::patience_beyond({}))) {
    ranks_.push_back(message.empty() ? RankView{formatted("rank-{}", ranks_.size())}
                                     : decode<RankView>(Json::parse(message)));
  }
  std::vector<std::string> assignments;
  for (const RankAssignment& assignment : assign_ranks(ranks_))
    assignments.push_back(dump(encode(assignment)));
  const auto assignment = decode<RankAssignment>(Json::parse(world_.scatter(assignments)));

  // The host's other ranks sleep meanwhile, so their cores are free.
  set_thread_affinity(assignment.threads);
  Result part = describe_machine(command, {});
  const bool in_turns = sharing == Sharing::in_turns;
  if (in_turns && assignment.after) static_cast<void>(world_.receive(*assignment.after));
  if (!assignment.devices.empty())
    keep_errors(seen.problems, [&] { part = measure(assignment.devices); });
  if (in_turns && assignment.before) world_.send(*assignment.before, "your turn");

  Host& host = part.hosts.at(0);
  host.problems.insert(host.problems.end(), seen.problems.begin(), seen.problems.end());
  note_binding(host, view.threads.size());
  part.complete = part.complete && !interrupted();
  // The others' turns may each take as long as the leader's.
  const auto most_turns = in_turns ? std::ranges::count(ranks_, view.host, &RankView::host) : 1;
  return collect(std::move(part), 2 * most_turns * (std::chrono::steady_clock::now() - start));
}

std::optional<Result> Cluster::collect(Result part, std::chrono::duration<double> work) {
  if (world_.size() == 1) return part;
  std::vector<std::string> parts =
      world_.gather(result_to_json(part), World::patience_beyond(work));
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    if (!parts[rank].empty()) continue;
    Result silent = start_result(part.command);
    silent.hosts.push_back(
        {.name = rank < ranks_.size() ? ranks_[rank].host : formatted("rank-{}", rank),
         .problems = {{failure_code, formatted("Its rank {} stopped answering.", rank),
                       "See whether the host is up and on the network."}}});
    parts[rank] = result_to_json(silent);
  }
  std::optional<Result> merged = Result();
  if (!agree([&] { merged = merge_ranks(std::move(parts)); })) merged.reset();
  return merged;
}

}  // namespace gpudyno
