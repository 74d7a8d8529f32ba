#pragma once

#include <cstddef>
#include <optional>

#include "gpudyno/spectrum.hpp"

namespace gpudyno::spectrum {

/// A place in the first stretch of equal samples that could fill a row of this length, if any.
std::optional<std::size_t> find_dropout(Format format, const Input& input, std::size_t length);

}  // namespace gpudyno::spectrum
