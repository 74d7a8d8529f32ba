#include "worker/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace gpudyno {

Channel::~Channel() { close(descriptor_); }

void Channel::send(const std::string& line) const {
  const std::string whole = line + "\n";
  for (std::size_t at = 0; at < whole.size();) {
    const ssize_t sent = ::send(descriptor_, &whole[at], whole.size() - at, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) at += static_cast<std::size_t>(sent);
  }
}

std::optional<std::string> Channel::receive(int milliseconds) {
  std::size_t end = received_.find('\n');
  while (end == std::string::npos) {
    pollfd readable{descriptor_, POLLIN, 0};
    if (closed_ || poll(&readable, 1, milliseconds) <= 0) return std::nullopt;
    std::array<char, 16384> chunk;  // NOLINT(*-member-init): read() fills it
    const ssize_t count = read(descriptor_, chunk.data(), chunk.size());
    if (count <= 0) {
      closed_ = count == 0 || errno != EINTR;
      return std::nullopt;
    }
    const std::size_t searched = received_.size();
    received_.append(chunk.data(), static_cast<std::size_t>(count));
    end = received_.find('\n', searched);
  }
  std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return line;
}

}  // namespace gpudyno
