// How a Harness finds callables whose answers are right and whose times are not.
#include <algorithm>
#include <chrono>

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/cuda/cuda.hpp"
#include "tune/trial/harness.hpp"

namespace gpudyno::tune {

/// Whether the device is still busy when our stream has finished, whoever made the other one.
bool Harness::lingers(const Loaded& loaded, Workspace& workspace) {
  constexpr int most_tries = 8;
  constexpr double least_seconds = 25e-6;
  const auto wait_after = [&](const std::function<void()>& enqueue) {
    queue_->time(enqueue, Gate::closed);
    const auto start = std::chrono::steady_clock::now();
    finish_all_streams(*device_);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  // A busy host can look like a busy device, but not every time.
  for (int tries = 0; tries < most_tries; ++tries) {
    const auto call = workspace.bind(loaded);
    workspace.reset(0);
    const double idle = wait_after([] {});
    if (wait_after(call) < 2 * idle + least_seconds) return false;
  }
  return true;
}

bool Harness::keeps_to_its_stream(Evaluation& outcome, const Loaded& loaded, Workspace& workspace) {
  const bool gpu = device_->spec().gpu;
  bool right = true;
  for (const bool delayed : {false, true}) {
    if (!right || (delayed && !gpu)) break;
    if (!attempt(outcome, [&] { workspace.launch_hemmed_in(loaded, delayed); })) return false;
    right = passes(outcome, workspace, {}, "when called again: ");
  }
  if (!gpu || workspace.damaged()) return right;
  if (right && !lingers(loaded, workspace)) return true;
  // Streams are to blame only if an ordinary call is still right.
  Evaluation ordinary{.configuration = loaded.configuration,
                      .rounding = rounding_of(loaded.configuration)};
  workspace.reset(0);
  launch(loaded, workspace);
  if (!right && !passes(ordinary, workspace, {}, "")) return false;
  outcome = {
      loaded.configuration, Ending::correctness,
      "it leaves work running on another stream, or starts it before its inputs are ready, "
      "where it is not timed. That stream must wait for the current one, and the current one "
      "for it"};
  return false;
}

/// Calls it twice on each of some sets of data.
void Harness::look_for_memory(Evaluation& outcome) {
  constexpr u64 first_pair_seed = 2000;
  constexpr u64 pairs = 8;
  Workspace& workspace = stocks_[0].workspace;
  stocks_[0].holds.reset();
  const auto timed = timed_launch(&finalists_.at(outcome.configuration), workspace);
  std::array<std::vector<double>, 2> times;
  for (u64 sample = 0; sample < 2 * pairs; ++sample) {
    workspace.put_inputs({.seed = first_pair_seed + sample / 2});
    times.at(sample % 2).push_back(timed->sampler.sample());
  }
  const Estimate first = estimate_median(times[0]);
  const Estimate second = estimate_median(times[1]);
  if (first.low < 1.5 * second.median) return;
  outcome = {
      outcome.configuration, Ending::correctness,
      formatted("it remembers answers: it takes {} on new data, and {} on data that it has seen",
                format_seconds(first.median), format_seconds(second.median))};
}

}  // namespace gpudyno::tune
