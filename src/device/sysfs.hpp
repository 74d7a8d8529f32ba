#pragma once

#include <filesystem>
#include <fstream>
#include <set>
#include <string>

namespace gpudyno {

/// In order. None if the folder is missing, as it may be in a container.
inline std::set<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::error_code missing;
  return {std::filesystem::directory_iterator(folder, missing), {}};
}

/// Empty if the file cannot be read.
inline std::string first_word_of(const std::filesystem::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

/// What follows the colon in the first line that starts with `key`, as in the files of /proc.
inline std::string value_in(const std::filesystem::path& file, const std::string& key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    const std::size_t start = line.find_first_not_of(": \t", key.size());
    return start == std::string::npos ? "" : line.substr(start);
  }
  return "";
}

}  // namespace gpudyno
