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

/// Exactly `elements` elements of `type`, from a .npy file, whose numbers are converted if need
/// be, or from a file of nothing but `stored` elements.
std::string read_array(const Contents& contents, const ElementType& stored, const ElementType& type,
                       std::uint64_t elements);

}  // namespace gpudyno::tune
