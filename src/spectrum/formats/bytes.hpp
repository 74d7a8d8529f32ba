// A file, a pipe or memory behind one interface, so that each format is parsed once.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace gpudyno::spectrum {

/// Files and memory serve any offset, to several threads at once. A pipe serves one thread, and
/// forgets what lies before the offset last asked for. Both calls come back short only at the end.
class Bytes {
 public:
  virtual ~Bytes() = default;
  [[nodiscard]] virtual bool seekable() const = 0;
  /// Of a pipe, known once its end has been met.
  [[nodiscard]] virtual std::optional<std::uint64_t> size() const = 0;
  /// A pipe cannot give these bytes again.
  virtual std::size_t read(std::uint64_t offset, std::span<char> into) = 0;
  /// A pipe keeps these bytes.
  virtual std::string peek(std::uint64_t offset, std::size_t count);

  /// Makes a read that waits on an idle pipe throw, from any thread.
  void abandon() { abandoned_ = true; }

 protected:
  [[nodiscard]] bool abandoned() const { return abandoned_; }

 private:
  std::atomic<bool> abandoned_ = false;
};

/// "-" is standard input. Throws an input Error.
std::unique_ptr<Bytes> open_bytes(const std::string& name);

std::unique_ptr<Bytes> bytes_in_memory(std::string contents);

}  // namespace gpudyno::spectrum
