#include "tune/winners/store.hpp"

#include <dirent.h>
#include <sys/file.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/handle.hpp"
#include "core/output_file.hpp"
#include "result/codec.hpp"
#include "tune/winners/fields.hpp"

namespace gpudyno {

namespace {

auto identity_of(const Winner& one) {
  return std::tie(one.kernel, one.device, one.size, one.compiler, one.source, one.flags);
}

void replace_winner(const std::filesystem::path& file, const Winner& key,
                    const std::optional<Winner>& successor) {
  // The file is replaced, so the lock is on its folder.
  const Handle<DIR*> folder(opendir(std::filesystem::absolute(file).parent_path().c_str()),
                            closedir);
  if (folder) flock(dirfd(folder.get()), LOCK_EX);
  std::vector<Winner> winners = read_winners(file);
  std::erase_if(winners, [&](const Winner& old) { return identity_of(old) == identity_of(key); });
  if (successor) winners.push_back(*successor);
  write_whole_file(file,
                   dump({{"schema", winners_schema}, {"winners", encode(winners)}}, 2) + "\n");
}

}  // namespace

std::string digest_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return formatted("{:016x}", hash);
}

bool has_changed(const Fingerprint& files) {
  for (const auto& [path, digest] : files) {
    const std::ifstream file(path, std::ios::binary);
    std::ostringstream bytes;
    bytes << file.rdbuf();
    if (file.is_open() && digest_of(bytes.view()) != digest) return true;
  }
  return false;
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
    if (identity_of(winner) == identity_of(key) && !has_changed(winner.files)) return winner;
  }
  return std::nullopt;
}

void save_winner(const std::filesystem::path& file, const Winner& winner) {
  replace_winner(file, winner, winner);
}

void forget_winner(const std::filesystem::path& file, const Winner& key) {
  replace_winner(file, key, std::nullopt);
}

}  // namespace gpudyno
