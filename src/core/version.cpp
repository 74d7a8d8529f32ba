#include "core/version.hpp"

namespace gpudyno {

std::string version() { return GPUDYNO_VERSION; }

}  // namespace gpudyno
