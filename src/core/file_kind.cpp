#include "core/file_kind.hpp"

#include <filesystem>
#include <fstream>

#include "core/format.hpp"
#include "core/output_file.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

const FileKind page_file{"a page of gpudyno's", [](std::string_view head) {
                           return head.starts_with("<!DOCTYPEhtml>") &&
                                  contains(head, "default-src'none';img-srcdata:blob:;");
                         }};

void require_replaceable(const std::string& name, const FileKind& kind) {
  require_writable(name);
  std::error_code missing;
  if (!is_replaceable_file(name) || std::filesystem::file_size(name, missing) == 0 || missing)
    return;
  std::string head(64 * KiB, '\0');
  head.resize(std::ifstream(name, std::ios::binary).read(head.data(), 64 * KiB).gcount());
  if (head.starts_with("\xef\xbb\xbf")) head.erase(0, 3);
  std::erase_if(head, [](char one) { return contains(" \t\r\n", {&one, 1}); });
  if (kind.matches(head)) return;
  throw Error(Error::Kind::input,
              formatted("'{}' is there already and is not {}, so it is not replaced. If it is an "
                        "input, the output's name is missing; otherwise remove it first",
                        name, kind.name));
}

}  // namespace gpudyno
