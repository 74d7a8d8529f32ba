#pragma once

#include <optional>
#include <string>

namespace gpudyno {

/// Lines of text both ways over a socket, which it owns.
class Channel {
 public:
  /// Where a worker finds its end.
  static constexpr int worker_descriptor = 3;

  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// A closed other end is not an error here: receive() finds it.
  void send(const std::string& line) const;
  /// Empty if no whole line has come within the time (negative: for ever), or closed().
  std::optional<std::string> receive(int milliseconds);
  [[nodiscard]] bool closed() const { return closed_; }

 private:
  int descriptor_;
  std::string received_;
  bool closed_ = false;
};

}  // namespace gpudyno
