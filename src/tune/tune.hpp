// `gpudyno tune` as one call.
#pragma once

#include <exception>
#include <functional>

#include "tune/winners/store.hpp"
#include "view/progress.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno::tune {

/// The options of the command, in its spelling.
struct TuneRequest {
  std::string problem;
  std::optional<std::string> device;
  std::optional<std::string> budget;
  std::optional<std::string> only;
  std::optional<std::string> winners;
  std::vector<std::string> sizes;
  bool fresh = false;
  /// Tunes only if no saved winner stands for the problem as it is.
  bool unless_saved = false;

  /// Operations per second in "f32" or "f64", or with an empty type bytes per second.
  std::function<std::optional<double>(Supervisor&, const Spec&, const std::string& type)>
      measure_limit;
  ShowProgress progress = [](double, const std::string&) {};
  /// Hears the warnings that come before the work.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  /// Hears the files that will be read, before any work on a device.
  std::function<void(const std::vector<std::string>&)> before_work = [](const auto&) {};
};

/// What a tuning run gives beside its Result.
struct TuneExtras {
  std::function<std::string()> t4;
  std::optional<Winner> winner;  ///< As saved; only with `unless_saved`.
  bool several_kernels = false;
  std::vector<std::string> notes;  ///< To be said after the result.
  std::exception_ptr unsaved;      ///< Why the winner could not be saved.
};

/// Finds the fastest configuration that is right, and saves it. The Result is not yet judged, and
/// has no Tuning if a saved winner stood or an interrupt came first. Throws Error.
Result tune(const TuneRequest& request, TuneExtras& extras);

/// Hands over a line that counts the valid configurations, and then one for each. Needs neither a
/// device nor the source.
void list_space(const TuneRequest& request, const std::function<void(const std::string&)>& line);

/// The problem's own -D flags and then the winner's, for a shell.
std::string flags_of(const Winner& winner);

}  // namespace gpudyno::tune
