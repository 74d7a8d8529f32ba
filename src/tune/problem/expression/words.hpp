// Small things about names and text that the parsers share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpudyno::tune {

bool is_name_character(char character);
/// Whether C and Python would both take it as a name.
bool is_name(std::string_view text);
/// Every run of name characters, in order.
std::vector<std::string_view> words_of(std::string_view text);
std::string_view trimmed(std::string_view text);
/// Up to `most` characters that follow a `word` of `text`, trimmed.
std::string_view text_after(std::string_view text, std::string_view word, std::size_t most);
/// Splits at the commas that stand outside all brackets, <> among them, and trims the parts.
std::vector<std::string_view> split_at_commas(std::string_view text);
/// Short enough for a message.
std::string excerpt(std::string_view text);

/// How a message about an unknown word ends: "; did you mean 'x'?", or the known words.
std::string likely_fix(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace gpudyno::tune
