#pragma once

#include <string>
#include <vector>

namespace gpudyno::tune {

struct Header {
  std::string name;
  std::string text;
};

/// NVRTC has no C library. These hold what kernels usually want of <cstdint>, <math.h> and the
/// like.
std::vector<Header> standard_headers();

}  // namespace gpudyno::tune
