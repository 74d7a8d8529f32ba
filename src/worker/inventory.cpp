#include "worker/inventory.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "device/devices.hpp"
#include "device/machine.hpp"
#include "result/codec.hpp"
#include "worker/this_host.hpp"

namespace gpudyno {

void fields(auto& visit, Discovery& discovery) {
  visit("devices", discovery.devices);
  visit("problem", discovery.problem);
  visit("absent", discovery.absent);
}

namespace {

void add_problem(DeviceRecord& device, const Problem& problem) {
  if (std::ranges::count(device.problems, problem.code, &Problem::code) == 0) {
    device.problems.push_back(problem);
  }
}

/// A driver that crashes or hangs becomes the Discovery's problem.
Discovery discover_in_worker(Supervisor& supervisor, const std::string& backend) {
  Discovery found;
  const std::optional<Fault> fault = supervisor.run(
      "discover", backend, [&](const Json& message) { found = decode<Discovery>(message); });
  if (fault && fault->kind != Fault::Kind::interrupt) {
    found.problem = {"driver-failed",
                     formatted("Looking for {} devices failed: {}.", backend, fault->cause),
                     "Look in dmesg for the driver's errors."};
  }
  return found;
}

bool same_gpu(const Spec& a, const Spec& b) {
  return !a.uuid.empty() && bare_uuid(a.uuid) == bare_uuid(b.uuid);
}

void adopt_cuda_specs(std::vector<Spec>& devices) {
  for (Spec& view : devices) {
    const auto twin = std::ranges::find_if(
        devices, [&](const Spec& other) { return other.is_cuda() && same_gpu(other, view); });
    if (!view.is_opencl() || twin == devices.end()) continue;
    Spec adopted = *twin;
    adopted.id = view.id;
    // find_tuned knows an OpenCL device by these two, and does not ask CUDA.
    adopted.architecture = view.architecture;
    adopted.driver = view.driver;
    adopted.largest_buffer_bytes = view.largest_buffer_bytes;
    view = adopted;
  }
}

using Discoveries = std::map<std::string, Discovery>;

Inventory gather(const Discoveries& discoveries) {
  Inventory all;
  for (const auto& [backend, found] : discoveries) {
    all.devices.insert(all.devices.end(), found.devices.begin(), found.devices.end());
    if (found.problem) all.problems.push_back(*found.problem);
    all.problems.insert(all.problems.end(), found.absent.begin(), found.absent.end());
  }
  adopt_cuda_specs(all.devices);
  return all;
}

Inventory default_devices(const Discover& discover) {
  Inventory all = list_devices(discover);
  std::vector<Spec> chosen;
  const bool cuda_hides_gpus =
      std::ranges::count(all.problems, "no-visible-device", &Problem::code) > 0;
  std::ranges::copy_if(all.devices, std::back_inserter(chosen), &Spec::is_cpu);
  for (const Spec& gpu : distinct_gpus(all.devices)) {
    // A GPU that CUDA_VISIBLE_DEVICES hides is not ours to load through OpenCL either.
    if (gpu.gpu && !(cuda_hides_gpus && gpu.name.starts_with("NVIDIA"))) chosen.push_back(gpu);
  }
  std::erase_if(all.problems, [](const Problem& problem) { return problem.code == "no-opencl"; });
  const bool has_library = std::ranges::count(all.problems, "no-driver", &Problem::code) == 0;
  std::ranges::copy(gpus_without_driver(has_library), std::back_inserter(all.problems));
  return {chosen, all.problems};
}

Error no_such_device(const std::string& id, const Discoveries& discoveries) {
  const std::string backend = DeviceId::parse(id).backend;
  const std::optional<Problem>& problem =
      discoveries.at(backend.empty() ? "cuda" : backend).problem;
  std::vector<std::string> ids;
  for (const Spec& spec : gather(discoveries).devices) ids.push_back(spec.id);
  const std::string cause = problem ? problem->message + " " + problem->advice
                                    : formatted("Found: {}.", joined(ids, ", "));
  return {Error::Kind::unavailable, formatted("there is no device {}. {}", id, cause)};
}

}  // namespace

Jobs discovery_jobs() {
  return {
      {"discover", [](const Json& backend, const Tell& tell) { tell(encode(discover(backend))); }}};
}

void note_problem(const Fault& fault, DeviceRecord& device) {
  if (fault.error == Error::Kind::out_of_memory) {
    add_problem(device, {"device-full", formatted("Its memory is too full: {}.", fault.cause),
                         "End the programs that hold it (for a GPU, nvidia-smi lists them)."});
  } else if (fault.error == Error::Kind::unavailable) {
    add_problem(device, {"device-unusable", formatted("It cannot be used: {}.", fault.cause)});
  }
}

Result describe_machine(const std::string& command, const Inventory& inventory) {
  Result result = start_result(command);
  Host& host = result.hosts.emplace_back(describe_host());
  host.problems = inventory.problems;
  for (const Spec& spec : inventory.devices) result.devices.push_back({host.name, spec});
  return result;
}

Discover through(Supervisor& supervisor) {
  return [&](const std::string& backend) { return discover_in_worker(supervisor, backend); };
}

Inventory list_devices(const Discover& discover) {
  Discoveries discoveries;
  for (const char* backend : {"cpu", "cuda", "opencl"}) discoveries[backend] = discover(backend);
  return gather(discoveries);
}

Inventory choose_devices(const Discover& discover, const std::vector<std::string>& wanted) {
  if (wanted.empty()) return default_devices(discover);

  // Only the drivers that are needed start. OpenCL needs CUDA for an NVIDIA GPU's limits.
  Discoveries discoveries;
  for (const std::string& id : wanted) {
    const std::string backend = DeviceId::parse(id).backend;
    discoveries.try_emplace(backend == "cpu" ? "cpu" : "cuda");
    if (backend == "opencl" || backend.empty()) discoveries.try_emplace("opencl");
  }
  for (auto& [backend, found] : discoveries) found = discover(backend);
  if (interrupted()) return {};

  const std::vector<Spec> all = gather(discoveries).devices;
  Inventory chosen;
  for (const std::string& id : wanted) {
    const auto match = std::ranges::find_if(
        all, [wanted = DeviceId::parse(id)](const Spec& spec) { return wanted.names(spec); });
    if (match == all.end()) throw no_such_device(id, discoveries);
    if (std::ranges::count(chosen.devices, match->id, &Spec::id) == 0) {
      chosen.devices.push_back(*match);
    }
  }
  return chosen;
}

std::vector<Spec> distinct_gpus(const std::vector<Spec>& devices) {
  std::vector<Spec> gpus;
  for (const Spec& device : devices) {
    const auto same = [&](const Spec& gpu) { return same_gpu(gpu, device); };
    if (!device.is_cpu() && std::ranges::none_of(gpus, same)) gpus.push_back(device);
  }
  return gpus;
}

}  // namespace gpudyno
