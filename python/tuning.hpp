#pragma once

#include <nanobind/nanobind.h>

namespace gpudyno::tune {

void bind_tuning(nanobind::module_& module);

}  // namespace gpudyno::tune
