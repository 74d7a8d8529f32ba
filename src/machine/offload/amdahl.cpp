#include "machine/offload/amdahl.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno::offload {

double amdahl_speed_up(double share, double gain) { return 1 / (1 - share + share / gain); }

std::optional<double> amdahl_bound(double share) {
  return share < 1 ? std::optional(1 / (1 - share)) : std::nullopt;
}

std::optional<double> fit_serial_share(const std::map<std::int64_t, double>& seconds) {
  if (seconds.size() < 2 || seconds.begin()->first != 1) return std::nullopt;
  // Least squares on T(p) / T(1) - 1/p = s (1 - 1/p).
  double products = 0;
  double squares = 0;
  for (const auto& [threads, time] : seconds) {
    const double ideal = 1.0 / threads;
    products += (time / seconds.at(1) - ideal) * (1 - ideal);
    squares += (1 - ideal) * (1 - ideal);
  }
  return std::clamp(products / squares, 0.0, 1.0);
}

std::vector<Scaling> thread_scaling(const std::vector<const Measurement*>& cpu) {
  std::map<std::string, std::map<std::int64_t, double>> jobs;
  for (const Measurement* one : cpu) {
    const std::optional<std::int64_t> threads = one->subject.integer("threads");
    if (one->subject.benchmark != "offload.threads" || !threads || !one->seconds) continue;
    jobs[one->subject.variant][*threads] = one->seconds->median;
  }
  std::vector<Scaling> fitted;
  for (const auto& [job, seconds] : jobs) {
    if (const std::optional<double> share = fit_serial_share(seconds)) {
      const auto [threads, time] = *seconds.rbegin();
      fitted.push_back({job, threads, seconds.at(1) / time, *share});
    }
  }
  return fitted;
}

std::string describe_scaling(const std::vector<Scaling>& jobs) {
  std::vector<std::string> sentences;
  for (const auto& [job, threads, speed_up, serial_share] : jobs) {
    const std::optional<double> bound = amdahl_bound(1 - serial_share);
    sentences.push_back(formatted(
        "On {} threads the {} runs {}× as fast as on one, which fits a serial share of {}{}.",
        threads, job == "add" ? "vector add" : "GEMM", format_number(speed_up),
        format_share(serial_share),
        bound ? formatted(" and a bound of {}×", format_number(*bound)) : ""));
  }
  return joined(sentences, " ");
}

}  // namespace gpudyno::offload
