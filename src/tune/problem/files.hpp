// The files that a problem names. Every mistake is an input Error.
#pragma once

#include <filesystem>
#include <string>

#include "tune/problem/operand.hpp"

namespace gpudyno::tune {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// Such as ".cu", in lower case.
std::string ending_of(const std::filesystem::path& path);

/// CUDA or OpenCL, by its ending.
bool is_kernel_source(const std::filesystem::path& path);

/// Refuses a file of more than `most_bytes`.
std::string read_file(const std::filesystem::path& path, std::uint64_t most_bytes);

/// Exactly the operand's elements, converted to `type`: from a .npy file, or from a file of nothing
/// but elements of the operand's own type.
std::string read_array(const Contents& contents, const Operand& operand, const ElementType& type,
                       const Bindings& bindings);

}  // namespace gpudyno::tune
