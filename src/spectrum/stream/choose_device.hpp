#pragma once

#include <memory>
#include <optional>
#include <string>

#include "device/device.hpp"
#include "spectrum/formats/recording_info.hpp"

namespace gpudyno::spectrum {

/// Opens `id`: "cpu", "cuda:N" or a GPU's UUID. With none it opens the fastest GPU, unless the
/// CPU would be through `points` (transforms times their length) before a GPU had started.
std::unique_ptr<Device> choose_device(const std::string& id, std::optional<double> points,
                                      std::size_t threads, const Warn& warn);

}  // namespace gpudyno::spectrum
