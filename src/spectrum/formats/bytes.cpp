#include "spectrum/formats/bytes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "core/format.hpp"
#include "core/handle.hpp"
#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum {
namespace {

Error unreadable(const std::string& name, int number) {
  return {Error::Kind::input, formatted("cannot read '{}': {}", name, system_message(number))};
}

class FileBytes final : public Bytes {
 public:
  FileBytes(Handle<FILE*> file, std::string name, std::uint64_t size)
      : file_(std::move(file)), name_(std::move(name)), size_(size) {}

  [[nodiscard]] bool seekable() const override { return true; }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }

  std::size_t read(std::uint64_t offset, std::span<char> into) override {
    const std::size_t count = std::min(into.size(), size_ - std::min(offset, size_));
    for (std::size_t done = 0; done < count;) {
      const ssize_t got = pread(fileno(file_.get()), into.data() + done, count - done,
                                static_cast<off_t>(offset + done));
      if (got < 0 && errno != EINTR) throw unreadable(name_, errno);
      if (got == 0) {
        throw Error(Error::Kind::input, formatted("'{}' shrank while it was being read", name_));
      }
      if (got > 0) done += static_cast<std::size_t>(got);
    }
    return count;
  }

 private:
  Handle<FILE*> file_;
  std::string name_;
  std::uint64_t size_;
};

class PipeBytes final : public Bytes {
 public:
  PipeBytes(Handle<FILE*> file, std::string name) : file_(std::move(file)), name_(std::move(name)) {
    // The default of 64 KiB makes the writer stall. A refusal only costs speed.
    fcntl(fileno(file_.get()), F_SETPIPE_SZ, static_cast<int>(MiB));
  }

  [[nodiscard]] bool seekable() const override { return false; }
  [[nodiscard]] std::optional<std::uint64_t> size() const override {
    return ended_ ? std::optional(pulled_) : std::nullopt;
  }

  std::size_t read(std::uint64_t offset, std::span<char> into) override {
    forget_before(offset);
    const std::size_t kept = kept_.copy(into.data(), into.size(), forgotten_);
    forgotten_ += kept;
    return kept + pull(into.subspan(kept));
  }

  std::string peek(std::uint64_t offset, std::size_t count) override {
    forget_before(offset);
    while (kept_.size() - forgotten_ < count && !ended_) {
      kept_.erase(0, std::exchange(forgotten_, 0));
      const std::size_t had = kept_.size();
      kept_.resize(std::min(count, had + 64 * KiB));
      kept_.resize(had + pull(std::span(kept_).subspan(had)));
    }
    return kept_.substr(forgotten_, count);
  }

 private:
  void forget_before(std::uint64_t offset) {
    const std::uint64_t oldest = pulled_ - kept_.size() + forgotten_;
    if (offset < oldest) {
      throw Error(Error::Kind::failure, formatted("cannot go back in the pipe '{}'", name_));
    }
    forgotten_ += std::min(offset, pulled_) - oldest;
    while (pulled_ < offset && !ended_) {
      std::string skipped(std::min(offset - pulled_, 64 * KiB), '\0');
      pull(skipped);
    }
  }

  std::size_t pull(std::span<char> into) {
    std::size_t done = 0;
    while (done < into.size() && !ended_) {
      if (abandoned()) throw unreadable(name_, EINTR);
      // Ctrl-C is how a live pipe ends.
      ended_ = interrupted();
      if (ended_) break;
      pollfd input = {.fd = fileno(file_.get()), .events = POLLIN};
      if (poll(&input, 1, 100) <= 0) continue;
      const ssize_t got = ::read(input.fd, into.data() + done, into.size() - done);
      if (got < 0 && errno != EINTR && errno != EAGAIN) throw unreadable(name_, errno);
      ended_ = got == 0;
      if (got > 0) done += static_cast<std::size_t>(got);
    }
    pulled_ += done;
    return done;
  }

  Handle<FILE*> file_;
  std::string name_;
  std::string kept_;  // From `forgotten_` on, the last bytes pulled.
  std::size_t forgotten_ = 0;
  std::uint64_t pulled_ = 0;
  bool ended_ = false;
};

class MemoryBytes final : public Bytes {
 public:
  explicit MemoryBytes(std::string contents) : contents_(std::move(contents)) {}

  [[nodiscard]] bool seekable() const override { return true; }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return contents_.size(); }

  std::size_t read(std::uint64_t offset, std::span<char> into) override {
    return offset < contents_.size() ? contents_.copy(into.data(), into.size(), offset) : 0;
  }

 private:
  std::string contents_;
};

}  // namespace

std::string Bytes::peek(std::uint64_t offset, std::size_t count) {
  const std::uint64_t end = size().value_or(0);
  std::string text(std::min(count, end - std::min(offset, end)), '\0');
  text.resize(read(offset, text));
  return text;
}

std::unique_ptr<Bytes> open_bytes(const std::string& name) {
  Handle<FILE*> file = name == "-" ? Handle<FILE*>(stdin, [](FILE*) {})
                                   : Handle<FILE*>(std::fopen(name.c_str(), "rbe"), std::fclose);
  if (!file) throw unreadable(name, errno);
  const int descriptor = fileno(file.get());
  struct stat status = {};
  if (fstat(descriptor, &status) != 0) throw unreadable(name, errno);
  if (S_ISDIR(status.st_mode)) throw unreadable(name, EISDIR);
  if (name == "-" && isatty(descriptor) != 0) {
    throw Error(Error::Kind::input, "standard input is a terminal; pipe a recording into it");
  }
  // A shell may have read part of standard input already.
  if (S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0) {
    return std::make_unique<FileBytes>(std::move(file), name, status.st_size);
  }
  return std::make_unique<PipeBytes>(std::move(file), name);
}

std::unique_ptr<Bytes> bytes_in_memory(std::string contents) {
  return std::make_unique<MemoryBytes>(std::move(contents));
}

}  // namespace gpudyno::spectrum
