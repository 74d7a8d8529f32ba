#pragma once

#include "tune/problem/problem.hpp"
#include "worker/inventory.hpp"

namespace gpudyno::tune {

/// The device with this id or UUID. With none named: cuda:0 for CUDA, and for OpenCL its first
/// GPU, or else its first device. Empty after an interrupt.
std::optional<Spec> choose_target(const Discover& discover, Language language,
                                  const std::optional<std::string>& wanted);

}  // namespace gpudyno::tune
