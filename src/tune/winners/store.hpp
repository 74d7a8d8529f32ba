// The file of winners that `tune` writes and tuned.hpp reads.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// The digests of files, by their absolute paths.
using Fingerprint = std::map<std::string, std::string>;

/// Tells accidental changes, and is the same on every machine.
std::string digest_of(std::string_view bytes);

/// Empty unless it is a regular file that can be read.
std::optional<std::string> digest_of_file(const std::filesystem::path& file);

/// Of a problem file without its [size] table, blank lines and lines of comment.
std::string outline_digest(std::string_view problem_text);

/// Whether any of the files is there and differs. A program may be installed without its sources.
bool has_changed(const Fingerprint& files);

using SizeValues = std::map<std::string, double>;

/// The sizes at which a winner may be used.
struct SizeValidity {
  std::vector<std::string> where;  ///< The problem's conditions that read a size.
  /// "NAME=FORMULA" for each size that follows from others, in order.
  std::vector<std::string> formulas;
  Params settings;  ///< The winner's parameters, as the conditions see them.
  std::map<std::string, std::vector<Value>> choices;  ///< For max(NAME) and min(NAME) in them.
  std::vector<SizeValues> right_at;
  std::vector<SizeValues> wrong_at;
};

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
  Fingerprint data_files;
  /// The problem file, which keeps a winner apart too. Empty in winners from before the referee.
  std::string problem;
  std::string problem_digest;
  /// A program keeps its winner for one size while the problem is edited to tune another.
  std::string problem_outline;
  std::vector<std::string> trials;  ///< The kinds in which it passed some.
  std::optional<SizeValidity> validity;
  std::string variant;
  std::map<std::string, std::string> parameters;
  std::vector<std::string> macro_flags;
  std::vector<unsigned> block;
  double seconds = 0;
};

/// Whether they are for the same kernel, source, flags, compiler, device and size.
bool is_same_slot(const Winner& a, const Winner& b);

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
void change_winners(const std::filesystem::path& file,
                    const std::function<void(std::vector<Winner>&)>& change);
void save_winner(const std::filesystem::path& file, const Winner& winner);
void forget_winner(const std::filesystem::path& file, const Winner& key);

}  // namespace gpudyno
