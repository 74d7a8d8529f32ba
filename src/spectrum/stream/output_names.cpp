#include "spectrum/stream/output_names.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <utility>

#include "core/format.hpp"
#include "core/output_file.hpp"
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

const FileKind hits_file_kind{
    "a list of hits", [](std::string_view head) {
      return head.starts_with("length,chirp,") || head.starts_with("lengthchirp") ||
             head.starts_with("length,row,bin,snr") || head.starts_with("lengthrowbinsnr") ||
             head.starts_with(R"({"length":)") ||
             head.starts_with("frequency_hz,time_s,drift_hz_s,snr") ||
             head.starts_with("frequency_hztime_sdrift_hz_ssnr") ||
             (head.starts_with(R"({"frequency_hz":)") && contains(head, R"("width_hz":)"));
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

void keep_earlier_outputs(const std::vector<NamedOutput>& outputs, const Warn& warn) {
  for (const NamedOutput& output : outputs) {
    if (const auto kept = keep_earlier_file(output.name))
      warn(formatted("the earlier '{}' is kept as '{}'", output.name, *kept));
  }
}

}  // namespace gpudyno::spectrum
