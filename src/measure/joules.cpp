#include "measure/joules.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>
#include <vector>

namespace gpudyno {
namespace {

using Moment = std::chrono::steady_clock::time_point;
using Seconds = std::chrono::duration<double>;

struct Drawn {
  Moment from;
  Moment to;
  double joules = 0;
};

/// A GPU's counter moves about ten times per second, so only the span between two steps is known.
std::optional<Drawn> drawn_between_steps(const EnergyCounter& counter) {
  constexpr Seconds shortest_span(0.15);
  constexpr Seconds patience(1);
  const Moment start = Moment::clock::now();
  std::optional<double> last = counter();
  std::optional<std::pair<Moment, double>> first_step;
  while (last && Moment::clock::now() - start < patience) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::optional<double> joules = counter();
    const Moment now = Moment::clock::now();
    if (joules == last) continue;
    if (joules < last) break;
    last = joules;
    if (!first_step) first_step = {now, *joules};
    const auto [then, joules_then] = *first_step;
    if (now - then >= shortest_span) return Drawn{then, now, *joules - joules_then};
  }
  return std::nullopt;
}

/// With the part of the one that was under way. `ends` begins with the start of the first.
double runs_until(Moment moment, const std::vector<Moment>& ends) {
  const auto end = std::lower_bound(ends.begin() + 1, ends.end() - 1, moment);
  return static_cast<double>(end - ends.begin()) - Seconds(*end - moment) / (*end - *(end - 1));
}

}  // namespace

std::optional<double> joules_per_run(const EnergyCounter& counter,
                                     const std::function<void()>& run) {
  std::vector<Moment> ends{Moment::clock::now()};
  auto watching = std::async(std::launch::async, drawn_between_steps, counter);
  do {
    run();
    ends.push_back(Moment::clock::now());
  } while (watching.wait_for(Seconds(0)) != std::future_status::ready);
  const std::optional<Drawn> drawn = watching.get();
  if (!drawn) return std::nullopt;
  return drawn->joules / (runs_until(drawn->to, ends) - runs_until(drawn->from, ends));
}

}  // namespace gpudyno
