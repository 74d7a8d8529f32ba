// Values as people type them, read in the same way by every command.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpudyno {

/// The factor for each unit, by its name in lower case. The extra precision makes 95% exactly 0.95.
using UnitFactors = std::map<std::string, long double>;

/// A finite number, and then one of the units in any letter case. Empty for anything else.
std::optional<double> read_quantity(std::string_view text, const UnitFactors& units = {{"", 1}});

/// "90", "90s", "500ms", "10m" or "1.5h".
std::optional<double> read_seconds(std::string_view text);

/// "0.75" or "75%", from 0 to 1.
std::optional<double> read_share(std::string_view text);

/// Throws the input Error "OPTION takes WANTED, not 'TEXT'". So do the functions below.
[[noreturn]] void refuse_value(std::string_view option, std::string_view text,
                               std::string_view wanted);

/// Over zero.
double parse_seconds(std::string_view option, std::string_view text);

double parse_share(std::string_view option, std::string_view text);

/// The one of `choices` that the text is, in any letter case.
std::string parse_choice(std::string_view option, std::string_view text,
                         const std::vector<std::string>& choices);

}  // namespace gpudyno
