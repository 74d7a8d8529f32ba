// A forgotten name, as in `--html *.json`, makes an input the output. So an output replaces only a
// file of its own kind.
#pragma once

#include <string>
#include <string_view>

namespace gpudyno {

struct FileKind {
  const char* name;  ///< "a page"
  /// Gets the file's first 64 KiB, without white space or a byte order mark.
  bool (*matches)(std::string_view head);
};

extern const FileKind page_file;

/// Throws an input Error if `name` cannot be written, or is a file that holds something else.
void require_replaceable(const std::string& name, const FileKind& kind);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace gpudyno
