#include "machine/health/health.hpp"

#include <algorithm>
#include <thread>

#include "core/interrupt.hpp"
#include "device/absent_gpus.hpp"
#include "device/gpu_state.hpp"
#include "device/machine.hpp"
#include "result/codec.hpp"
#include "worker/inventory.hpp"

namespace gpudyno {
namespace {

constexpr double health_seconds = 4;

/// The driver's files know the address of a GPU that no longer answers.
std::vector<Problem> missing_gpus(std::vector<Spec>& listed) {
  std::vector<Spec> placed = listed;
  std::erase_if(placed, [](const Spec& gpu) { return gpu.pci_address.empty(); });
  GpuViews views = views_of(placed);
  views.visible.reset();
  std::vector<Problem> absent = absent_gpus(views);
  if (absent.size() != listed.size() - placed.size()) return absent;
  auto next = absent.begin();
  for (Spec& gpu : listed) {
    if (gpu.pci_address.empty()) gpu.pci_address = next++->pci_address;
  }
  return {};
}

/// Calls work(i) for each GPU on a thread of its own, so that one that hangs holds up no other.
void for_each_gpu(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::size_t i = 0; i < count; ++i) threads.emplace_back(work, i);
}

/// Every GPU has a name, whatever else a virtual machine withholds.
bool is_silent(const DeviceRecord& gpu) {
  return gpu.spec.name.empty() && gpu.spec.uuid.empty() && !gpu.sensors.value().lost &&
         !gpu.sensors->reset_required;
}

void health_job(const Json& /*request*/, const Tell& tell) {
  const std::optional<Problem> problem = nvml_problem();
  std::vector<Problem> problems = gpus_without_driver(!problem || problem->code != "no-driver");
  if (problem) problems.push_back(*problem);
  const std::vector<NvmlGpu> gpus = NvmlGpu::all();
  tell({{"count", gpus.size()}, {"problems", encode(problems)}});
  if (problem) return;

  std::vector<Spec> specs(gpus.size());
  const auto report = [&](std::size_t i) {
    const Sensors state = read_gpu_state(gpus[i], specs[i].pci_address);
    tell({{"index", i}, {"device", encode(DeviceRecord{.spec = specs[i], .sensors = state})}});
  };
  std::vector<std::size_t> unplaced;
  for_each_gpu(gpus.size(), [&](std::size_t i) {
    specs[i] = describe_gpu(gpus[i]);
    tell({{"index", i}, {"device", encode(DeviceRecord{.spec = specs[i]})}});
    report(i);
  });
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].pci_address.empty()) unplaced.push_back(i);
  }
  problems = missing_gpus(specs);
  if (gpus.empty() && problems.empty()) {
    problems.push_back({"no-visible-device", "The NVIDIA driver is installed, but it shows no GPU.",
                        "Look at nvidia-smi. A container needs --gpus."});
  }
  std::ranges::for_each(unplaced, report);
  tell({{"problems", encode(problems)}});
}

}  // namespace

Result read_health() {
  Supervisor supervisor;
  supervisor.limit_time(health_seconds);
  Result result = describe_machine("health", {});
  Host& host = result.hosts.front();
  const std::optional<Fault> fault = supervisor.run("health", nullptr, [&](const Json& message) {
    if (message.contains("count")) result.devices.resize(message["count"], {.spec = {.gpu = true}});
    if (message.contains("device")) {
      result.devices.at(message.at("index")) = decode<DeviceRecord>(message["device"]);
    } else {
      std::ranges::copy(decode<std::vector<Problem>>(message.at("problems")),
                        std::back_inserter(host.problems));
    }
  });
  const Problem failure{"sensors-failed",
                        formatted("Reading NVML failed: {}.", fault ? fault->cause : ""),
                        "Look at nvidia-smi, and in dmesg for Xid errors. Without persistence mode "
                        "a sound driver can be this slow to start."};
  bool explained = !fault || interrupted();
  for (std::size_t i = 0; i < result.devices.size(); ++i) {
    DeviceRecord& gpu = result.devices[i];
    gpu.host = host.name;
    gpu.spec.id = formatted("cuda:{}", i);
    gpu.passive = true;
    if (gpu.sensors && is_silent(gpu)) {
      gpu.problems.push_back({"sensors-failed", "NVML lists it, but tells nothing of it.",
                              "Look at nvidia-smi, and in dmesg for Xid errors."});
    }
    if (gpu.sensors || interrupted()) continue;
    gpu.problems.push_back(failure);
    explained = true;
  }
  if (!explained) host.problems.push_back(failure);
  result.complete = !interrupted();
  return result;
}

Jobs health_jobs() { return {{"health", health_job}}; }

}  // namespace gpudyno
