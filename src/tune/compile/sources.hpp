#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "tune/problem/problem.hpp"
#include "tune/winners/store.hpp"

namespace gpudyno::tune {

inline constexpr std::uint64_t largest_source = 16 * MiB;

/// A problem's source, what it includes, and how it is to be compiled.
struct Sources {
  std::filesystem::path path;  ///< Absolute.
  std::string text;
  std::string code;  ///< Of all the files, without comments.
  Fingerprint files;
  std::vector<std::string> flags;  ///< One option each, without the folders.
  std::vector<std::filesystem::path> include_folders;
  std::set<std::string, std::less<>> words;                ///< Of all the files' code.
  std::set<std::string, std::less<>> template_parameters;  ///< The words in `template <...>`.
  bool pastes_tokens = false;  ///< Then a name may be used that stands nowhere.

  [[nodiscard]] bool may_use(std::string_view name) const {
    return pastes_tokens || words.contains(name);
  }
};

/// Refuses a source that is missing, or lacks a kernel or a symbol that the problem names.
Sources read_sources(const TuningProblem& problem);

/// Of the source and of the headers that it finds by itself, without comments.
std::string code_with_includes(const std::filesystem::path& source);

/// The parameters that neither the source nor the rest of the problem names: slips, most likely.
std::vector<std::string> idle_parameters(const TuningProblem& problem, const Sources& sources);

/// Comments become blanks, and a byte order mark goes.
std::string without_comments(std::string_view code);

}  // namespace gpudyno::tune
