#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "core/output_file.hpp"
#include "result/result.hpp"

namespace gpudyno {

void write_result_json(const Result& result, const WriteText& write);
std::string result_to_json(const Result& result);

/// Both throw an input Error that names the cause.
Result read_result_json(std::streambuf& text);
Result result_from_json(std::string_view text);

}  // namespace gpudyno
