#pragma once

#include <array>
#include <charconv>
#include <filesystem>
#include <string>
#include <type_traits>

#include "core/text.hpp"

namespace gpudyno::spectrum {

/// Named numbers as CSV; with tabs if the file's name ends in .tsv, and as JSON Lines if in .jsonl,
/// .ndjson or .json. Each `columns` calls its argument with every column's name and value.
class NumberLines {
 public:
  explicit NumberLines(const std::string& name) {
    const std::string extension = lower_case(std::filesystem::path(name).extension().string());
    json_ = extension == ".jsonl" || extension == ".ndjson" || extension == ".json";
    separator_ = extension == ".tsv" ? '\t' : ',';
  }

  template <typename Each>
  [[nodiscard]] std::string header(const Each& columns) const {
    if (json_) return "";
    std::string text;
    columns([&](std::string_view column, auto) { text.append(column).push_back(separator_); });
    text.back() = '\n';
    return text;
  }

  template <typename Each>
  void append(std::string& text, const Each& columns) const {
    if (json_) text += '{';
    columns([&](std::string_view column, auto value) {
      if (json_) text.append("\"").append(column).append("\":");
      append_number(text, value);
      text += separator_;
    });
    text.pop_back();
    text += json_ ? "}\n" : "\n";
  }

 private:
  /// The shortest digits that read back as the same number, with no exponent.
  template <typename T>
  static void append_number(std::string& text, T value) {
    std::array<char, 400> digits;  // NOLINT: to_chars fills what is read
    char* const end = digits.data() + digits.size();
    if constexpr (std::is_integral_v<T>) {
      text.append(digits.data(), std::to_chars(digits.data(), end, value).ptr);
    } else {
      text.append(digits.data(),
                  std::to_chars(digits.data(), end, value, std::chars_format::fixed).ptr);
    }
  }

  bool json_ = false;
  char separator_ = ',';
};

}  // namespace gpudyno::spectrum
