#pragma once

#include <string>
#include <string_view>

#include "core/output_file.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// A header and a row for each measurement, in SI units. Unknown values are empty.
void write_csv(const Result& result, const WriteText& write);

/// A field that a spreadsheet shows as text and never runs as a formula.
std::string csv_text(std::string_view text);

/// The field "bytes=1024 type=f32".
std::string csv_params(const Params& params);

}  // namespace gpudyno
