#include "machine/benchmarks/probes/chains.hpp"

#include "core/format.hpp"
#include "machine/benchmarks/arithmetic/reference.hpp"

namespace gpudyno {

Case chain_case(Bench& bench, Span ends, ChainProbe probe) {
  const u64 threads = threads_of(probe.geometry);
  ends = ends.first(threads * sizeof(u32));
  Queue& queue = bench.queue();
  const auto run = [&queue, ends, probe](u64 rounds) {
    std::vector<Argument> arguments{ends, static_cast<u32>(rounds)};
    arguments.insert(arguments.end(), probe.more_arguments.begin(), probe.more_arguments.end());
    queue.launch(*probe.kernel, probe.geometry, arguments);
  };
  const auto check = [&queue, ends, expected = std::move(probe.expected)](u64 rounds) {
    return check_repeats(read_back<u32>(queue, ends), expected(rounds));
  };
  return {.subject = std::move(probe.subject),
          .metric = Metric::flops,
          .flops = threads * probe.operations,
          .poison = [&bench, ends] { bench.data().poison(ends); },
          .body = run,
          .check = check,
          .max_rounds = 20'000};
}

Check check_repeats(const std::vector<u32>& words, const std::vector<u32>& pattern) {
  for (std::size_t i = 0, place = 0; i < words.size(); ++i) {
    if (words[i] != pattern[place]) {
      return check_equal(formatted("word {}", i), words[i], pattern[place]);
    }
    if (++place == pattern.size()) place = 0;
  }
  return {.error = UlpError{}};
}

float chaotic_steps(float x, float c, u64 steps) {
  for (u64 step = 0; step < steps; ++step) x = chaotic_step(x, c);
  return x;
}

}  // namespace gpudyno
