#pragma once

#include <string>
#include <vector>

#include "core/file_kind.hpp"
#include "spectrum/formats/recording_info.hpp"

namespace gpudyno::spectrum {

/// Replaces each "{length}".
std::string name_for_length(std::string name, std::size_t length);

struct NamedOutput {
  std::string name;
  FileKind kind;
};

extern const FileKind hits_file_kind;

/// Throws an input Error if an output cannot be written, holds something else, or is the same file
/// as an input or as another output, under whatever name. "-" is standard input or output.
void check_outputs(const std::vector<std::string>& inputs, const std::vector<NamedOutput>& outputs);

/// For outputs that partial results are about to replace.
void keep_earlier_outputs(const std::vector<NamedOutput>& outputs, const Warn& warn);

}  // namespace gpudyno::spectrum
