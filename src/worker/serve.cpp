#include "worker/serve.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <mutex>

#include "result/codec.hpp"
#include "worker/channel.hpp"

namespace gpudyno {
namespace {

int descriptor_to(std::string_view parent) {
  return parent == any_parent ? STDIN_FILENO : Channel::worker_descriptor;
}

}  // namespace

bool follow_parent(std::string_view parent) {
  // Die with the parent, even if it is killed, and even if that happened a moment ago.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (parent != any_parent && std::to_string(getppid()) != parent) return false;
  prctl(PR_SET_NAME, "gpudyno-worker");
  // Ctrl-C reaches the whole group. The parent decides what becomes of us.
  std::signal(SIGINT, SIG_IGN);
  // A compiler that a driver starts must not keep the channel open after our crash.
  fcntl(descriptor_to(parent), F_SETFD, FD_CLOEXEC);
  return true;
}

int serve(const Jobs& jobs, std::string_view parent) {
  if (!follow_parent(parent)) return 1;
  Channel channel(descriptor_to(parent));
  std::mutex sending;
  const Tell tell = [&](const Json& message) {
    const std::scoped_lock lock(sending);
    channel.send(dump(message));
  };
  while (!channel.closed()) {
    const std::optional<std::string> line = channel.receive(-1);
    if (!line) continue;
    try {
      const Json order = Json::parse(*line);
      jobs.at(order.at("job"))(order.at("request"), tell);
      tell({{"finished", true}});
    } catch (const Error& error) {
      tell({{"threw", error.what()}, {"kind", error.kind()}});
    } catch (const std::exception& error) {
      tell({{"threw", error.what()}, {"kind", Error::Kind::failure}});
    }
  }
  return 0;
}

}  // namespace gpudyno
