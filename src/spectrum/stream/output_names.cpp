#include "spectrum/stream/output_names.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <utility>

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum {
namespace {

/// Equal for two names of one file, be it there yet or not. Empty for what can be shared, such as
/// a terminal or /dev/null.
std::string file_identity(const std::string& name, int standard_stream) {
  struct stat status = {};
  if ((name == "-" ? fstat(standard_stream, &status) : stat(name.c_str(), &status)) == 0) {
    const bool shareable = S_ISCHR(status.st_mode) || S_ISSOCK(status.st_mode);
    return shareable ? "" : formatted("{}:{}", status.st_dev, status.st_ino);
  }
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(name, ignored), ignored);
}

}  // namespace

const FileKind hits_file_kind{"a list of hits", [](std::string_view head) {
                                return head.starts_with("length,chirp,") ||
                                       head.starts_with("lengthchirp") ||
                                       head.starts_with("length,row,bin,snr") ||
                                       head.starts_with("lengthrowbinsnr") ||
                                       head.starts_with(R"({"length":)");
                              }};

// A recording of 32-bit reals has one dimension, or two columns.
const FileKind spectra_file_kind{
    "a file of spectra", [](std::string_view head) {
      constexpr std::string_view start = "{'descr':'<f4','fortran_order':False,'shape':(";
      const std::size_t at = head.find(start);
      if (!head.starts_with("\x93NUMPY") || at == std::string_view::npos) return false;
      const std::string shape(head.substr(at + start.size(), 64));
      const std::size_t comma = shape.find(',');
      return comma != std::string::npos && std::strtoull(&shape[comma + 1], nullptr, 10) > 2;
    }};

std::string name_for_length(std::string name, std::size_t length) {
  constexpr std::string_view marker = "{length}";
  for (std::size_t at = name.find(marker); at != std::string::npos; at = name.find(marker, at)) {
    name.replace(at, marker.size(), std::to_string(length));
  }
  return name;
}

void check_outputs(const std::vector<std::string>& inputs,
                   const std::vector<NamedOutput>& outputs) {
  std::map<std::string, std::string> taken;
  for (const std::string& name : inputs) taken[file_identity(name, STDIN_FILENO)] = "the recording";
  bool standard_output = false;
  for (const auto& [name, kind] : outputs) {
    if (name == "-" && std::exchange(standard_output, true)) {
      throw Error(Error::Kind::input, "only one output can go to standard output");
    }
    const std::string identity = file_identity(name, STDOUT_FILENO);
    const auto [owner, fresh] = taken.emplace(identity, "another output");
    if (!fresh && !identity.empty()) {
      throw Error(Error::Kind::input,
                  formatted("writing '{}' would overwrite {}", name, owner->second));
    }
    require_replaceable(name, kind);
  }
}

}  // namespace gpudyno::spectrum
