// The file of winners that `tune` writes and tuned.hpp reads.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/spec.hpp"

namespace gpudyno {

/// The digests of files, by their absolute paths.
using Fingerprint = std::map<std::string, std::string>;

/// Tells accidental changes, and is the same on every machine.
std::string digest_of(std::string_view bytes);

/// Whether any of the files is there and differs. A program may be installed without its sources.
bool has_changed(const Fingerprint& files);

struct Winner {
  // A new winner replaces the one that agrees with it in these.
  std::string kernel;
  std::string device;
  std::map<std::string, double> size;
  std::string compiler;
  std::string source;
  std::vector<std::string> flags;

  std::string architecture;
  Fingerprint files;
  /// Not among the files: a program keeps its winner for one size while the problem is edited to
  /// tune another.
  std::string problem_digest;
  std::string variant;
  std::map<std::string, std::string> parameters;
  std::vector<std::string> macro_flags;
  std::vector<unsigned> block;
  double seconds = 0;
};

/// What devices that can share a winner have in common.
std::string architecture_of(const Spec& device);

/// gpudyno's folder under an XDG variable, or under `in_home` if that is not set.
std::filesystem::path user_folder(const char* variable, const char* in_home);
std::filesystem::path usual_winners_file();

/// Oldest first, and none if there is no file. A damaged one is an input Error.
std::vector<Winner> read_winners(const std::filesystem::path& file);

/// The saved winner that `key` would replace, unless its sources have changed.
std::optional<Winner> saved_winner(const std::filesystem::path& file, const Winner& key);

// Several processes may change the file at once.
void save_winner(const std::filesystem::path& file, const Winner& winner);
void forget_winner(const std::filesystem::path& file, const Winner& key);

}  // namespace gpudyno
