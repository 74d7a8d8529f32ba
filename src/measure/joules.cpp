#include "measure/joules.hpp"

#include <chrono>
#include <future>
#include <thread>

namespace gpudyno {
namespace {

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A card's counter moves about ten times a second, so only the span between two steps has a known
/// length.
std::optional<double> mean_watts(const EnergyCounter& counter) {
  constexpr double shortest_span = 0.15;
  constexpr double patience = 1;
  const auto start = std::chrono::steady_clock::now();
  std::optional<double> last = counter();
  std::optional<std::pair<double, double>> first_step;
  while (last && seconds_since(start) < patience) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::optional<double> joules = counter();
    const double now = seconds_since(start);
    if (joules == last) continue;
    if (joules < last) break;
    last = joules;
    if (!first_step) first_step = {now, *joules};
    const auto [then, joules_then] = *first_step;
    if (now - then >= shortest_span) return (*joules - joules_then) / (now - then);
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> joules_a_run(const EnergyCounter& counter, const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  auto watts = std::async(std::launch::async, mean_watts, counter);
  double runs = 0;
  do {
    run();
    ++runs;
  } while (watts.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
  const double seconds = seconds_since(start) / runs;
  const std::optional<double> drawn = watts.get();
  return drawn ? std::optional(*drawn * seconds) : std::nullopt;
}

}  // namespace gpudyno
