// How a Harness finds callables whose answers are right and whose times are not.
#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "tune/trial/harness.hpp"

namespace gpudyno::tune {

bool Harness::keeps_to_its_stream(Evaluation& outcome, const Loaded& loaded, Workspace& workspace) {
  constexpr int most_tries = 4;
  // A busy host can look like a busy device, but not every time.
  for (int tries = 0; tries < most_tries; ++tries) {
    bool lingered = false;
    if (!attempt(outcome, [&] { lingered = workspace.launch_hemmed_in(loaded); })) return false;
    if (!passes(outcome, workspace, {}, "when called again: ")) {
      if (!device_->spec().gpu || workspace.damaged()) return false;
      // Streams are to blame only if an ordinary call is still right.
      Evaluation ordinary{.configuration = loaded.configuration,
                          .rounding = rounding_of(loaded.configuration)};
      workspace.reset(0);
      launch(loaded, workspace);
      if (!passes(ordinary, workspace, {}, "")) return false;
      break;
    }
    if (!lingered) return true;
  }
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
