#pragma once

#include <string>
#include <vector>

namespace gpudyno::spectrum {

/// Replaces each "{length}".
std::string name_for_length(std::string name, std::size_t length);

/// Throws an input Error if an output cannot be written, or is the same file as an input or as
/// another output, under whatever name. "-" is standard input or output.
void check_outputs(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs);

}  // namespace gpudyno::spectrum
