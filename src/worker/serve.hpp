// The worker's side of a Supervisor.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/json_fwd.hpp"

namespace gpudyno {

/// A worker's first argument. Its second is the parent's process id.
inline constexpr std::string_view worker_flag = "--worker";
/// In place of that id, for a worker that runs under another program. Its channel is then its
/// standard input, the one descriptor that such a program is sure to pass on.
inline constexpr std::string_view any_parent = "-";

/// Sends an object to the parent, from any thread. The keys "finished", "threw" and "deadline"
/// are the Supervisor's.
using Tell = std::function<void(const Json& message)>;
using Job = std::function<void(const Json& request, const Tell& tell)>;
using Jobs = std::map<std::string, Job>;

/// Has this process die with its parent, and ignore Ctrl-C. False if the parent is gone already.
/// serve() starts with it, and a worker that takes long to get there calls it first.
bool follow_parent(std::string_view parent);

/// Does what the parent asks until it closes the channel. Returns the exit status.
int serve(const Jobs& jobs, std::string_view parent);

}  // namespace gpudyno
