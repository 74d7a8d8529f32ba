#pragma once

#include <string>

namespace gpudyno {

std::string version();

}  // namespace gpudyno
