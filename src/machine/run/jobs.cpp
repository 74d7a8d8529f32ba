#include "machine/run/jobs.hpp"

#include <algorithm>
#include <chrono>

#include "device/cpu/cpu.hpp"
#include "result/codec.hpp"

namespace gpudyno {

void fields(auto& visit, Assignment& assignment) {
  visit("benchmarks", assignment.benchmarks);
  visit("sweeps", assignment.series);
  visit("quick", assignment.quick);
  visit("cards", assignment.gpus);
  visit("done", assignment.done);
  visit("sizes", assignment.sizes);
}

namespace {

class Reporter final : public Observer {
 public:
  explicit Reporter(Tell tell) : tell_(std::move(tell)) {}

  void running(const Case* current) override {
    // Each message wakes the parent, on a core that a CPU benchmark may be using.
    constexpr std::chrono::duration<double> quiet(0.5);
    const auto now = std::chrono::steady_clock::now();
    if (current == announced_ && now - announced_at_ < quiet) return;
    announced_ = current;
    announced_at_ = now;
    if (current == nullptr) {
      tell_({{"running", nullptr}});
    } else {
      tell_({{"running", encode(current->subject)},
             {"deadline", current->deadline_seconds + quiet.count()}});
    }
  }

  void record(const Measurement& measurement) override {
    tell_({{"measured", encode(measurement)}});
  }

 private:
  Tell tell_;
  const Case* announced_ = nullptr;
  std::chrono::steady_clock::time_point announced_at_;
};

/// Keeps a device open from one group to the next.
class OpenDevice {
 public:
  Device& get(const Spec& spec) {
    if (device_ && device_->spec().id == spec.id) return *device_;
    device_.reset();
    binding_.reset();
    device_ = open_device(spec);
    if (spec.is_cpu()) binding_.emplace();
    return *device_;
  }

 private:
  std::unique_ptr<Device> device_;
  std::optional<CpuBinding> binding_;
};

}  // namespace

std::optional<Fault> measure_in_worker(Supervisor& supervisor, const Spec& device,
                                       const std::string& group, const Assignment& assignment,
                                       const GroupListener& listener) {
  const Json request{
      {"device", encode(device)}, {"group", group}, {"assignment", encode(assignment)}};
  return supervisor.run("measure", request, [&](const Json& message) {
    if (message.contains("running")) {
      listener.running(decode<std::optional<Subject>>(message["running"]));
    } else {
      listener.measured(decode<Measurement>(message.at("measured")));
    }
  });
}

Jobs run_jobs(const Catalog& catalog) {
  const auto measure_job = [catalog, open = std::make_shared<OpenDevice>()](const Json& request,
                                                                            const Tell& tell) {
    Reporter reporter(tell);
    Bench bench(open->get(decode<Spec>(request.at("device"))),
                decode<Assignment>(request.at("assignment")), reporter);
    std::ranges::find(catalog, request.at("group").get<std::string>(), &Group::name)->run(bench);
  };
  Jobs jobs{{"measure", measure_job}};
  for (const Group& group : catalog) {
    if (group.spanning.job != nullptr) jobs.emplace(group.name, group.spanning.job());
  }
  return jobs;
}

}  // namespace gpudyno
