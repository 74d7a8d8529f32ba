#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include <functional>
#include <string>
#include <string_view>

namespace gpudyno {

/// A file that appears whole or not at all: it is written under a temporary name and renamed by
/// commit(). "-" is standard output; it, pipes and devices are written directly.
class OutputFile {
 public:
  /// Throws an input Error if `name` cannot be written.
  explicit OutputFile(std::string name);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  /// Whether the next three work.
  [[nodiscard]] bool seekable() const { return !temporary_.empty(); }
  /// From any thread. It does not move the place of write().
  void write_at(std::uint64_t offset, std::string_view bytes);
  void truncate(std::uint64_t bytes);
  /// For a library that opens the file itself.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  /// Waits until what was written is on the disk.
  void sync();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// Throws now what OutputFile's constructor would throw later, and leaves nothing behind.
void require_writable(const std::string& name);

void write_whole_file(const std::string& name, std::string_view contents);

/// The same, and it is on the disk when this returns: it outlasts a host that loses its power.
void write_durable_file(const std::string& name, std::string_view contents);

/// Whether `name` can be written again and again: it is no stream, pipe or device.
bool is_replaceable_file(const std::string& name);

/// For a file that a partial result is about to replace. Keeps what it holds as NAME.earlier, or
/// under the next free number, and returns that name. Empty if there is nothing to keep.
std::optional<std::string> keep_earlier_file(const std::string& name);

using WriteText = std::function<void(std::string_view piece)>;

/// For contents too large to hold: `pour` gives them in small pieces.
void pour_whole_file(const std::string& name, const std::function<void(const WriteText&)>& pour);

}  // namespace gpudyno
