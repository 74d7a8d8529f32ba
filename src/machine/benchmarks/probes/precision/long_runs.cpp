#include "machine/benchmarks/probes/precision/long_runs.hpp"

#include <array>
#include <bit>

#include "core/seeded.h"
#include "machine/benchmarks/probes/precision/methods.h"

namespace gpudyno {
namespace {

long double value_of(FloatPair number) {
  return static_cast<long double>(number.high) + number.low;
}
long double value_of(long double number) { return number; }

template <typename Number>
std::array<Number, 2> start_of_run(Calculation calculation, u32 run) {
  return {Number{calculation == Calculation::sum ? 0 : 1.5F + seeded_float(52, run) / 4}, Number{}};
}

template <typename Number>
std::array<Number, 2> end_of_run(Calculation calculation, u32 run, u64 steps, auto add,
                                 auto advance) {
  auto [x, v] = start_of_run<Number>(calculation, run);
  const std::vector<float>& terms = sum_terms();
  for (u64 step = 0; step < steps; ++step) {
    if (calculation == Calculation::sum) {
      x = add(x, terms[run + step % SUM_TERMS]);
    } else {
      v = advance(v, -TIME_STEP, x);
      x = advance(x, TIME_STEP, v);
    }
  }
  return {x, v};
}

template <typename Number>
void append_state(std::vector<u32>& words, const std::array<Number, 2>& state) {
  const auto parts = std::bit_cast<std::array<u32, 4>>(state);
  words.insert(words.end(), parts.begin(), parts.end());
}

template <typename Number>
LongRun run_by(Calculation calculation, u64 steps, auto add, auto advance) {
  using Long = long double;
  LongRun runs;
  UlpTally tally;
  for (u32 run = 0; run < DISTINCT_RUNS; ++run) {
    const auto end = end_of_run<Number>(calculation, run, steps, add, advance);
    const auto exact = end_of_run<Long>(
        calculation, run, steps, [](Long sum, Long term) { return sum + term; },
        [](Long x, Long h, Long rate) { return x + h * rate; });
    append_state(runs.starts, start_of_run<Number>(calculation, run));
    append_state(runs.ends, end);
    const Long distance = std::hypot(value_of(end[0]) - exact[0], value_of(end[1]) - exact[1]);
    tally.add(run, ulps_off(0.0F, static_cast<double>(distance),
                            static_cast<double>(std::hypot(exact[0], exact[1]))));
  }
  runs.error = tally.error();
  return runs;
}

}  // namespace

LongRun long_run(Calculation calculation, const std::string& method, u64 steps) {
  if (method == "plain") return run_by<FloatPair>(calculation, steps, plain_add, plain_advance);
  if (method == "paired") return run_by<FloatPair>(calculation, steps, paired_add, paired_advance);
  if (method == "mixed") return run_by<double>(calculation, steps, mixed_add, mixed_advance);
  if (method == "double") return run_by<double>(calculation, steps, double_add, double_advance);
  return run_by<FloatPair>(calculation, steps, compensated_add, compensated_advance);
}

const std::vector<float>& sum_terms() {
  static const std::vector<float> terms = [] {
    // Squares have low bits at many scales, as measured powers do.
    std::vector<float> squares(SUM_TERMS + DISTINCT_RUNS);
    for (u32 i = 0; i < squares.size(); ++i) squares[i] = seeded_float(51, i) * seeded_float(51, i);
    return squares;
  }();
  return terms;
}

}  // namespace gpudyno
