#include "machine/benchmarks/probes/warp/reference.hpp"

#include <algorithm>
#include <array>

#include "machine/benchmarks/probes/chains.hpp"
#include "machine/benchmarks/probes/warp/steps.hpp"

namespace gpudyno {
namespace {

using Lanes = std::array<u32, 32>;

Lanes answers_to(const std::string& question, Lanes values) {
  if (question == "shuffle") {
    std::ranges::rotate(values, values.begin() + 1);
  } else if (question == "ballot") {
    u32 bits = 0;
    for (u32 lane = 0; lane < 32; ++lane) bits |= values[lane] >> 31 << lane;
    values.fill(bits);
  } else {
    const bool any_rare = std::ranges::min(values) < rare_value;
    values.fill(any_rare == (question == "any") ? 1 : 0);
  }
  return values;
}

}  // namespace

std::vector<u32> ends_of_questions(const std::string& question, u64 rounds) {
  const bool shuffles = question == "shuffle";
  std::vector<u32> ends;
  while (ends.size() < distinct_warp_threads) {
    Lanes values{};
    for (u32 lane = 0; lane < 32; ++lane) values[lane] = first_value_of(ends.size() + lane);
    for (u64 step = 0; step < rounds * warp_steps_a_round; ++step) {
      std::ranges::transform(
          values, answers_to(question, values), values.begin(),
          [=](u32 value, u32 answer) { return next_value(value, answer, shuffles); });
    }
    ends.insert(ends.end(), values.begin(), values.end());
  }
  return ends;
}

std::vector<u32> ends_of_paths(u32 paths, u32 together, u64 rounds) {
  std::vector<u32> ends;
  for (u32 path = 0; path < paths; ++path) {
    const float end =
        chaotic_steps(first_float_of(path), constant_of_path(path), rounds * warp_steps_a_round);
    ends.insert(ends.end(), together, bits_of_float(end));
  }
  return ends;
}

}  // namespace gpudyno
