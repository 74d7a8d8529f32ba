#include "worker/supervisor.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "result/codec.hpp"
#include "worker/serve.hpp"

namespace gpudyno {
namespace {

constexpr int slice_milliseconds = 50;

std::optional<int> wait_for_exit(pid_t process, std::chrono::milliseconds patience) {
  const auto end = std::chrono::steady_clock::now() + patience;
  int status = 0;
  while (waitpid(process, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > end) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return status;
}

std::string describe_exit(int status) {
  if (!WIFSIGNALED(status))
    return formatted("the worker exited with status {}", WEXITSTATUS(status));
  return formatted("the worker crashed: {}{}", strsignal(WTERMSIG(status)),
                   WTERMSIG(status) == SIGKILL ? ", perhaps for want of host memory" : "");
}

/// Users export these for their own programs. They change cuBLAS's precision, or make the driver
/// wait where it would not, and a sound GPU would then seem wrong, slow or too fast.
bool distorts_measuring(std::string_view entry) {
  constexpr std::array starts{"NVIDIA_TF32_OVERRIDE=",
                              "CUBLAS_",
                              "CUBLASLT_",
                              "CUDA_LAUNCH_BLOCKING=",
                              "CUDA_DEVICE_MAX_CONNECTIONS=",
                              "CUDA_FORCE_PTX_JIT="};
  return std::ranges::any_of(starts, [&](const char* start) { return entry.starts_with(start); });
}

std::vector<char*> workers_environment() {
  std::vector<char*> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!distorts_measuring(*entry)) entries.push_back(*entry);
  }
  entries.push_back(nullptr);
  return entries;
}

}  // namespace

Supervisor::~Supervisor() { dismiss(std::chrono::milliseconds(time_limit_ ? 100 : 1000)); }

void Supervisor::dismiss(std::chrono::milliseconds patience) {
  if (worker_ == 0) return;
  // An idle worker leaves when its channel closes, which lets a profiler in it write its report.
  channel_.reset();
  if (!wait_for_exit(worker_, interrupted() ? std::chrono::milliseconds(0) : patience)) stop();
  worker_ = 0;
}

void Supervisor::employ(std::vector<std::string> program) {
  dismiss(std::chrono::seconds(1));
  program_ = std::move(program);
  start();
}

void Supervisor::start() {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(Error::Kind::failure, "cannot start a worker: " + system_message(errno));
  }
  channel_.emplace(ends[0]);
  const Channel workers_end(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1],
                                   wrapper_.empty() ? Channel::worker_descriptor : STDIN_FILENO);
  // Whatever a driver prints must stay out of a result on standard output.
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  std::vector<std::string> words =
      program_.empty() ? std::vector<std::string>{"gpudyno"} : program_;
  words.insert(words.end(), {std::string(worker_flag), std::to_string(getpid())});
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (!wrapper_.empty()) {
    words = wrapper_;
    words.insert(words.end(), {std::filesystem::read_symlink("/proc/self/exe").string(),
                               std::string(worker_flag), std::string(any_parent)});
    // A group of their own, so that stop() reaches the wrapper's children.
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  }
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const int error =
      posix_spawn(&worker_, wrapper_.empty() && program_.empty() ? "/proc/self/exe" : arguments[0],
                  &actions, &attributes, arguments.data(), workers_environment().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    worker_ = 0;
    throw Error(Error::Kind::failure, "cannot start a worker: " + system_message(error));
  }
}

int Supervisor::stop() {
  channel_.reset();
  kill(wrapper_.empty() ? worker_ : -worker_, SIGKILL);
  // Its memory on the GPU is free only once it is gone. But a process that is stuck in a driver
  // may never go, and must not hold up the rest.
  std::optional<int> status;
  const int patience = time_limit_ ? 1 : 50;
  for (int waits = 0; waits < patience && !status && (waits < 5 || !interrupted()); ++waits) {
    status = wait_for_exit(worker_, std::chrono::milliseconds(200));
  }
  worker_ = 0;
  return status.value_or(SIGKILL);
}

std::optional<Fault> Supervisor::run(const std::string& job, const Json& request,
                                     const std::function<void(const Json&)>& hear) {
  if (interrupted()) return Fault{Fault::Kind::interrupt, "interrupted"};
  if (worker_ == 0) start();
  channel_.value().send(dump({{"job", job}, {"request", request}}));
  std::optional<Fault> fault = follow(hear);
  if (fault) {
    // What it runs under has yet to write its report.
    if (!wrapper_.empty() &&
        (fault->kind == Fault::Kind::error || fault->kind == Fault::Kind::crash)) {
      dismiss(std::chrono::seconds(5));
      if (fault->kind == Fault::Kind::crash) fault->cause = "the worker crashed";
      return fault;
    }
    const int status = stop();
    if (fault->kind == Fault::Kind::crash) fault->cause = describe_exit(status);
    // A signal sent to the whole group may have reached the worker first.
    if (interrupted()) fault = Fault{Fault::Kind::interrupt, "interrupted"};
  }
  return fault;
}

std::optional<Fault> Supervisor::follow(const std::function<void(const Json&)>& hear) {
  Channel& channel = channel_.value();
  double deadline = time_limit_.value_or(usual_deadline_seconds);
  // Counted in slices and not on a clock, so that time spent suspended (Ctrl-Z) is no hang.
  double silence = 0;
  // After an interrupt, what the worker has already sent is still heard.
  constexpr int most_late_messages = 1000;
  for (int late = 0; late < most_late_messages;) {
    if (interrupted()) ++late;
    const std::optional<std::string> line = channel.receive(late > 0 ? 0 : slice_milliseconds);
    if (!line) {
      if (late > 0) break;
      if (channel.closed()) return Fault{Fault::Kind::crash};
      silence += slice_milliseconds / 1e3;
      if (silence < deadline) continue;
      return Fault{Fault::Kind::hang, formatted("it hung: no answer within {:g} s", deadline)};
    }
    const Json message = Json::parse(*line);
    if (message.contains("finished")) return std::nullopt;
    if (message.contains("threw")) {
      return Fault{Fault::Kind::error, message["threw"], message["kind"].get<Error::Kind>()};
    }
    if (!time_limit_) {
      deadline = message.value("deadline", usual_deadline_seconds);
      silence = 0;
    }
    hear(message);
  }
  return Fault{Fault::Kind::interrupt, "interrupted"};
}

}  // namespace gpudyno
