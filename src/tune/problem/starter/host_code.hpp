// Reading C++ without a compiler, as far as a guess needs: functions, definitions and launches.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tune/compile/signature.hpp"

namespace gpudyno::tune {

/// Where the bracket that opens at `open` closes; the text's end if it never does.
std::size_t closing_of(std::string_view text, std::size_t open);
/// The parts between commas outside (), [] and {}.
std::vector<std::string> arguments_in(std::string_view text);
/// Up to the first comma, semicolon or closing bracket that it has not opened.
std::string_view expression_at(std::string_view text);
bool has_word(std::string_view text, std::string_view word);
/// Whether a dot stands before this part of the text.
bool is_member(std::string_view text, std::string_view word);
std::string without_blanks(std::string_view text);

/// All that have a body, but kernels. The code has no comments.
std::vector<Declaration> defined_functions(std::string_view code);

/// What the last `name = ...`, `name(...)` after a type, or `#define name ...` gives it.
std::optional<std::string> definition_of(std::string_view code, std::string_view name);

/// `kernel<template_arguments><<<configuration>>>(arguments)`
struct LaunchSite {
  std::vector<std::string> template_arguments;
  std::vector<std::string> configuration;
  std::vector<std::string> arguments;
  std::string before;  ///< The code of its function, up to it.
};

std::optional<LaunchSite> find_launch(std::string_view code, const std::string& kernel);

/// Turns the host's arithmetic into a problem file's.
class Translator {
 public:
  /// Names are looked for in `local` and then in `code`, which must outlive it.
  Translator(std::string local, std::string_view code) : local_(std::move(local)), code_(code) {}

  /// From now on this name or product of the host's stands for `meaning`.
  void alias(std::string_view host, const std::string& meaning);
  /// Empty if a name has no meaning, or the syntax is beyond it.
  [[nodiscard]] std::optional<std::string> translate(std::string_view text, int depth = 0) const;
  /// Of an expression that has nothing but constants.
  [[nodiscard]] std::optional<std::string> number(std::string_view text) const;
  /// The C++ of each dimension of a dim3, or of a lone number.
  [[nodiscard]] std::vector<std::string> dimensions(std::string_view text) const;
  [[nodiscard]] std::optional<std::string> definition(std::string_view name) const;

 private:
  /// Takes one name, with its member or its sizeof's argument, off the front of `rest`.
  std::optional<std::string> translate_name(std::string_view& rest, int depth) const;

  std::string local_;
  std::string_view code_;
  std::map<std::string, std::string, std::less<>> aliases_;
};

}  // namespace gpudyno::tune
