// The name alone. The library's header is heavy, so few files include it.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace gpudyno {

using Json = nlohmann::ordered_json;

}  // namespace gpudyno
