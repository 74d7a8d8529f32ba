#pragma once

#include <string>

#include "result/result.hpp"

namespace gpudyno {

std::string host_name();

/// Its name, topology and versions. Touches no driver.
Host describe_host();

}  // namespace gpudyno
