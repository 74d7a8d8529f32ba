#include "tune/winners/store.hpp"

#include <dirent.h>
#include <sys/file.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/handle.hpp"
#include "core/output_file.hpp"
#include "result/codec.hpp"
#include "tune/winners/fields.hpp"

namespace gpudyno {

namespace {

/// FNV-1a
std::uint64_t hashed(std::string_view bytes, std::uint64_t hash = 0xcbf29ce484222325) {
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

bool is_replaced_by(const Winner& old, const Winner& key) {
  return is_same_slot(old, key) && (old.problem.empty() || old.problem == key.problem);
}

}  // namespace

bool is_same_slot(const Winner& a, const Winner& b) {
  const auto identity = [](const Winner& one) {
    return std::tie(one.kernel, one.device, one.size, one.compiler, one.source, one.flags);
  };
  return identity(a) == identity(b);
}

std::string digest_of(std::string_view bytes) { return formatted("{:016x}", hashed(bytes)); }

std::optional<std::string> digest_of_file(const std::filesystem::path& file) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(file, missing)) return std::nullopt;
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return std::nullopt;
  std::uint64_t hash = hashed("");
  for (std::string chunk(1 << 16, '\0'); stream.good();) {
    stream.read(chunk.data(), std::ssize(chunk));
    hash = hashed({chunk.data(), static_cast<std::size_t>(stream.gcount())}, hash);
  }
  return formatted("{:016x}", hash);
}

std::string outline_digest(std::string_view problem_text) {
  std::istringstream lines{std::string(problem_text)};
  std::string outline;
  std::string table;
  for (std::string line; std::getline(lines, line);) {
    std::erase_if(line, [](char one) { return one == ' ' || one == '\t' || one == '\r'; });
    if (line.starts_with('[')) table = line.substr(0, line.find(']'));
    const bool sizes = table == "[size" ||
                       (table.empty() && (line.starts_with("size.") || line.starts_with("size=")));
    if (!sizes && !line.empty() && !line.starts_with('#')) outline += line + "\n";
  }
  return digest_of(outline);
}

bool has_changed(const Fingerprint& files) {
  return std::ranges::any_of(files, [](const auto& one) {
    return digest_of_file(one.first).value_or(one.second) != one.second;
  });
}

std::string architecture_of(const Spec& device) {
  // OpenCL's version says nothing of the hardware, and its driver's at least tells the maker.
  return device.is_opencl() ? device.architecture + ", " + device.driver : device.architecture;
}

std::filesystem::path user_folder(const char* variable, const char* in_home) {
  const char* named = std::getenv(variable);
  const char* home = std::getenv("HOME");
  const std::filesystem::path base =
      named != nullptr && *named != '\0'
          ? named
          : std::filesystem::path(home != nullptr ? home : ".") / in_home;
  return std::filesystem::absolute(base / "gpudyno");
}

std::filesystem::path usual_winners_file() {
  return user_folder("XDG_DATA_HOME", ".local/share") / "winners.json";
}

std::vector<Winner> read_winners(const std::filesystem::path& file) {
  std::ifstream stream(file);
  if (!stream && errno == ENOENT) return {};
  try {
    if (!stream) throw Error(Error::Kind::input, system_message(errno));
    if (stream.peek() == EOF && !stream.bad()) return {};
    const Json document = Json::parse(stream, [](int depth, Json::parse_event_t, Json&) {
      codec::expect(depth < 16, "", "nested less deeply");
      return true;
    });
    codec::expect(document.at("schema") == winners_schema, "schema", "1");
    return decode<std::vector<Winner>>(document.at("winners"), "winners");
  } catch (const std::exception& error) {
    throw Error(Error::Kind::input,
                formatted("cannot read winners from '{}': {}", file.string(), error.what()));
  }
}

std::optional<Winner> saved_winner(const std::filesystem::path& file, const Winner& key) {
  for (const Winner& winner : read_winners(file)) {
    if (is_replaced_by(winner, key) && !has_changed(winner.files)) return winner;
  }
  return std::nullopt;
}

void change_winners(const std::filesystem::path& file,
                    const std::function<void(std::vector<Winner>&)>& change) {
  // The file is replaced, so the lock is on its folder.
  const Handle<DIR*> folder(opendir(std::filesystem::absolute(file).parent_path().c_str()),
                            closedir);
  if (folder) flock(dirfd(folder.get()), LOCK_EX);
  std::vector<Winner> winners = read_winners(file);
  change(winners);
  write_whole_file(file,
                   dump({{"schema", winners_schema}, {"winners", encode(winners)}}, 2) + "\n");
}

void save_winner(const std::filesystem::path& file, const Winner& winner) {
  change_winners(file, [&](std::vector<Winner>& winners) {
    std::erase_if(winners, [&](const Winner& old) { return is_replaced_by(old, winner); });
    winners.push_back(winner);
  });
}

void forget_winner(const std::filesystem::path& file, const Winner& key) {
  change_winners(file, [&](std::vector<Winner>& winners) {
    std::erase_if(winners, [&](const Winner& old) { return is_replaced_by(old, key); });
  });
}

}  // namespace gpudyno
