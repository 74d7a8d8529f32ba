// The parent's side of a worker. serve.hpp is the worker's.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/json_fwd.hpp"
#include "gpudyno/error.hpp"
#include "worker/channel.hpp"

namespace gpudyno {

/// Why a job did not end well.
struct Fault {
  enum class Kind : std::uint8_t { error, crash, hang, interrupt };

  Kind kind = Kind::error;
  std::string cause;
  Error::Kind error = Error::Kind::failure;  ///< Of the Error that the job threw, if it did.

  /// Whether something broke, as against being missing or full.
  [[nodiscard]] bool is_failure() const {
    return error == Error::Kind::failure || error == Error::Kind::input;
  }
};

/// Runs jobs in a worker: this executable, started again. The worker serves one job after another
/// until a fault, so that a context starts once; the next job then gets a new one.
class Supervisor {
 public:
  /// The most that a job may be silent, unless its last message set a "deadline" in seconds.
  /// It has to cover a cold driver on a machine with many GPUs.
  static constexpr double usual_deadline_seconds = 120;

  Supervisor() = default;
  /// Its workers run under this command, such as a memory checker, whose first word is a path.
  explicit Supervisor(std::vector<std::string> wrapper) : wrapper_(std::move(wrapper)) {}
  ~Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  /// Hands each of the job's messages to `hear`. Returns nothing if the job ended well.
  std::optional<Fault> run(const std::string& job, const Json& request,
                           const std::function<void(const Json&)>& hear);

  /// From now on its workers are this program, which calls serve(). The first word is a path. One
  /// is started at once, to get ready while the caller does something else.
  void employ(std::vector<std::string> program);

  /// From now on a job may take this long in all, and a worker that is stuck is hardly waited for.
  void limit_time(double seconds) { time_limit_ = seconds; }

  /// Lets the worker end by itself, so that what it runs under can write its report.
  void dismiss(std::chrono::milliseconds patience);

 private:
  void start();
  /// Returns the worker's wait status.
  int stop();
  std::optional<Fault> follow(const std::function<void(const Json&)>& hear);

  std::vector<std::string> wrapper_;
  std::vector<std::string> program_;
  std::optional<double> time_limit_;
  pid_t worker_ = 0;
  std::optional<Channel> channel_;
};

}  // namespace gpudyno
