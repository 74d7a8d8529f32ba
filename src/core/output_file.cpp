#include "core/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <utility>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

Error unwritable(const std::string& name, int number) {
  return {Error::Kind::input, formatted("cannot write '{}': {}", name, system_message(number))};
}

}  // namespace

OutputFile::OutputFile(std::string name) : name_(std::move(name)) {
  struct stat existing = {};
  const bool exists = stat(name_.c_str(), &existing) == 0;
  if (name_ == "-") {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (name_.empty() || (!exists && errno != ENOENT)) {
    throw unwritable(name_, errno);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists || access(name_.c_str(), W_OK) == 0) {
    // Renaming onto a symbolic link would replace the link, not what it points to.
    target_ = exists ? std::filesystem::canonical(name_) : std::filesystem::path(name_);
    temporary_ = target_.parent_path() / formatted(".gpudyno-{:08x}.part", std::random_device()());
    const mode_t mode = exists ? existing.st_mode & 0777 : 0666;
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) throw unwritable(name_, errno);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && (errno != EINTR || interrupted())) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                                   static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) done += static_cast<std::size_t>(written);
  }
}

void OutputFile::truncate(std::uint64_t bytes) {
  if (ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) fail();
}

void OutputFile::sync() {
  // Some file systems cannot, and say so with EINVAL.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail();
}

void OutputFile::commit() {
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  throw Error(Error::Kind::failure, unwritable(name_, errno).what());
}

void require_writable(const std::string& name) {
  // Opening and closing a pipe would hand its reader an end of file.
  std::error_code ignored;
  if (std::filesystem::is_fifo(name, ignored)) return;
  const OutputFile probe(name);
}

void write_whole_file(const std::string& name, std::string_view contents) {
  OutputFile file(name);
  file.write(contents);
  file.commit();
}

void write_durable_file(const std::string& name, std::string_view contents) {
  OutputFile file(name);
  file.write(contents);
  file.sync();
  file.commit();
  // The name is the folder's to keep.
  std::error_code gone;
  const int folder =
      open(std::filesystem::canonical(name, gone).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

bool is_replaceable_file(const std::string& name) {
  // These may lead to a plain file, which the shell has opened.
  for (const char* stream : {"/dev/std", "/dev/fd/", "/proc/"}) {
    if (name.starts_with(stream)) return false;
  }
  std::error_code missing;
  const std::filesystem::file_status status = std::filesystem::status(name, missing);
  return name != "-" && (is_regular_file(status) || !exists(status));
}

std::optional<std::string> keep_earlier_file(const std::string& name) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!is_replaceable_file(name) || fs::file_size(name, error) == 0 || error) return std::nullopt;
  std::string kept = name + ".earlier";
  for (int number = 2; fs::exists(fs::symlink_status(kept, error)); ++number) {
    kept = formatted("{}.earlier-{}", name, number);
  }
  // A second name costs no room, and leaves the first in place until it is replaced.
  fs::create_hard_link(fs::canonical(name), kept, error);
  if (error) fs::copy_file(name, kept, error);
  if (error) throw Error(Error::Kind::failure, unwritable(kept, error.value()).what());
  return kept;
}

void pour_whole_file(const std::string& name, const std::function<void(const WriteText&)>& pour) {
  OutputFile file(name);
  std::string pending;
  pour([&](std::string_view piece) {
    pending += piece;
    if (pending.size() < 256 * KiB) return;
    file.write(pending);
    pending.clear();
  });
  file.write(pending);
  file.commit();
}

}  // namespace gpudyno
