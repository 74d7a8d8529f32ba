#include "spectrum/stream/choose_device.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "device/devices.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr double gpu_start_seconds = 0.5;
constexpr double points_per_thread_second = 2.5e8;

std::unique_ptr<Device> open_named(const std::string& given) {
  const DeviceId id = DeviceId::parse(given);
  if (id.backend == "opencl") {
    throw Error(Error::Kind::unavailable,
                formatted("spectra are computed on cpu or cuda:N, not on {}", id.text()));
  }
  return open_device(find_device(id));
}

}  // namespace

std::unique_ptr<Device> choose_device(const std::string& id, std::optional<double> points,
                                      std::size_t threads, const Warn& warn) {
  if (!id.empty()) return open_named(id);
  if (points &&
      *points < gpu_start_seconds * points_per_thread_second * static_cast<double>(threads)) {
    return open_device("cpu");
  }
  std::vector<Spec> gpus = discover("cuda").devices;
  std::ranges::stable_sort(gpus, std::greater(),
                           [](const Spec& gpu) { return gpu.rated.memory.value_or(0); });
  for (const Spec& gpu : gpus) {
    try {
      return open_device(gpu);
    } catch (const Error& error) {
      warn(formatted("{} is passed over: {}", gpu.id, error.what()));
    }
  }
  return open_device("cpu");
}

}  // namespace gpudyno::spectrum
