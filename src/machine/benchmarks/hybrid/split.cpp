#include "machine/benchmarks/hybrid/split.hpp"

#include <algorithm>
#include <numeric>

#include "machine/benchmarks/hybrid/job.hpp"

namespace gpudyno {
namespace {

double total_rate(const RowRates& rates) {
  return std::accumulate(rates.begin(), rates.end(), 0.0);
}

RowRates rates_seen(const Rows& rows, const std::vector<double>& seconds) {
  RowRates rates(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] > 0) rates[i] = static_cast<double>(rows[i]) / seconds[i];
  }
  return rates;
}

}  // namespace

RowRates find_rates(const std::vector<bool>& used, std::uint64_t most_rows, double seconds,
                    const TrySplit& attempt) {
  RowRates rates(used.begin(), used.end());
  for (auto rows = static_cast<std::uint64_t>(32 * total_rate(rates));;
       rows = std::min(4 * rows, most_rows)) {
    Rows split = hybrid::split_rows(rows, rates);
    for (std::size_t i = 0; i < split.size(); ++i) split[i] += used[i] && split[i] == 0 ? 1 : 0;
    const std::vector<double> taken = attempt(split);
    rates = rates_seen(split, taken);
    if (std::ranges::max(taken) >= seconds || rows >= most_rows) return rates;
  }
}

RowRates balance_rates(std::uint64_t rows, RowRates rates, const TrySplit& attempt) {
  constexpr int most_tries = 5;
  constexpr double even_enough = 1.02;
  for (int tries = 0; tries < most_tries; ++tries) {
    const Rows split = hybrid::split_rows(rows, rates);
    if (std::ranges::max(split) == rows) break;
    const std::vector<double> taken = attempt(split);
    rates = rates_seen(split, taken);
    if (std::ranges::max(taken) * total_rate(rates) < even_enough * static_cast<double>(rows))
      break;
  }
  return rates;
}

RowRates mix_rates(std::uint64_t rows, const RowRates& cpu, const RowRates& gpus,
                   const TrySplit& attempt) {
  const RowRates& stronger = total_rate(cpu) > total_rate(gpus) ? cpu : gpus;
  RowRates both(cpu.size());
  std::ranges::transform(cpu, gpus, both.begin(), std::plus());
  const RowRates balanced = balance_rates(rows, both, attempt);
  const auto seconds_for = [&](const RowRates& rates) {
    return std::ranges::max(attempt(hybrid::split_rows(rows, rates)));
  };

  // A mix has two sides that can be late, so it must be clearly ahead in a trial to be worth it.
  constexpr double margin = 0.98;
  RowRates best = stronger;
  double least = margin * seconds_for(stronger);
  for (const double weight : {0.8, 1.0}) {
    RowRates tried = balanced;
    for (std::size_t i = 0; i < tried.size(); ++i) tried[i] *= stronger[i] > 0 ? 1 : weight;
    const double seconds = seconds_for(tried);
    if (seconds >= least) continue;
    least = seconds;
    best = tried;
  }
  return best;
}

}  // namespace gpudyno
