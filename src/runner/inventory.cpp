#include "runner/inventory.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "device/devices.hpp"
#include "device/machine.hpp"
#include "runner/jobs.hpp"

namespace gpudyno {
namespace {

bool same_card(const Spec& a, const Spec& b) {
  return !a.uuid.empty() && bare_uuid(a.uuid) == bare_uuid(b.uuid);
}

/// "cpu", "cuda" or "opencl"; empty for a UUID.
std::string backend_of(const std::string& id) {
  const std::string text = lower_case(id);
  const std::size_t colon = text.find(':');
  std::string backend = text.substr(0, colon);
  if (text == "cpu") return backend;
  if ((backend == "cuda" || backend == "opencl") && colon < text.size() - 1 &&
      text.find_first_not_of("0123456789", colon + 1) == std::string::npos) {
    return backend;
  }
  if (is_uuid(text)) return "";
  throw Error(Error::Kind::input,
              formatted("'{}' is not a device; write cpu, cuda:N, opencl:N or a UUID, as 'gpudyno "
                        "devices' lists them",
                        id));
}

void adopt_cuda_specs(std::vector<Spec>& devices) {
  for (Spec& view : devices) {
    const auto twin = std::ranges::find_if(
        devices, [&](const Spec& other) { return other.is_cuda() && same_card(other, view); });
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
  }
  adopt_cuda_specs(all.devices);
  return all;
}

Inventory default_devices(const Discover& discover) {
  Inventory all = list_devices(discover);
  std::vector<Spec> chosen;
  const bool cuda_hides_cards =
      std::ranges::count(all.problems, "no-visible-device", &Problem::code) > 0;
  std::ranges::copy_if(all.devices, std::back_inserter(chosen), &Spec::is_cpu);
  for (const Spec& card : distinct_cards(all.devices)) {
    // A card that CUDA_VISIBLE_DEVICES hides is not ours to load through OpenCL either.
    if (card.card && !(cuda_hides_cards && card.name.starts_with("NVIDIA"))) chosen.push_back(card);
  }
  std::erase_if(all.problems, [](const Problem& problem) { return problem.code == "no-opencl"; });
  const bool has_library = std::ranges::count(all.problems, "no-driver", &Problem::code) == 0;
  std::ranges::copy(cards_without_driver(has_library), std::back_inserter(all.problems));
  return {chosen, all.problems};
}

Error no_such_device(const std::string& id, const Discoveries& discoveries) {
  const std::string backend = backend_of(id);
  const std::optional<Problem>& problem =
      discoveries.at(backend.empty() ? "cuda" : backend).problem;
  std::vector<std::string> ids;
  for (const Spec& spec : gather(discoveries).devices) ids.push_back(spec.id);
  const std::string cause = problem ? problem->message + " " + problem->advice
                                    : formatted("Found: {}.", joined(ids, ", "));
  return {Error::Kind::unavailable, formatted("there is no device {}. {}", id, cause)};
}

}  // namespace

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

  // Only the drivers that are needed start. OpenCL needs CUDA for an NVIDIA card's limits.
  Discoveries discoveries;
  for (const std::string& id : wanted) {
    const std::string backend = backend_of(id);
    discoveries.try_emplace(backend == "cpu" ? "cpu" : "cuda");
    if (backend == "opencl" || backend.empty()) discoveries.try_emplace("opencl");
  }
  for (auto& [backend, found] : discoveries) found = discover(backend);
  if (interrupted()) return {};

  const std::vector<Spec> all = gather(discoveries).devices;
  Inventory chosen;
  for (const std::string& id : wanted) {
    const auto match = std::ranges::find_if(all, [&](const Spec& spec) {
      return spec.id == lower_case(id) || same_card(spec, {.uuid = id});
    });
    if (match == all.end()) throw no_such_device(id, discoveries);
    if (std::ranges::count(chosen.devices, match->id, &Spec::id) == 0) {
      chosen.devices.push_back(*match);
    }
  }
  return chosen;
}

std::vector<Spec> distinct_cards(const std::vector<Spec>& devices) {
  std::vector<Spec> cards;
  for (const Spec& device : devices) {
    const auto same = [&](const Spec& card) { return same_card(card, device); };
    if (!device.is_cpu() && std::ranges::none_of(cards, same)) cards.push_back(device);
  }
  return cards;
}

}  // namespace gpudyno
