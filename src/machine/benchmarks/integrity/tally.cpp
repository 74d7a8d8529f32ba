#include "machine/benchmarks/integrity/tally.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "core/format.hpp"

namespace gpudyno {
namespace {

constexpr std::array<const char*, vote_kinds> vote_kind_names{
    "i32",        "f32",         "f64",         "f16",        "special functions", "shared memory",
    "tensor f16", "tensor bf16", "tensor tf32", "tensor fp8", "tensor int8",       "tensor f64"};

std::string name_sms(const std::set<u32>& sms) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> names;
  for (const u32 sm : sms) {
    if (names.size() < most_named) names.push_back(formatted("SM {}", sm));
  }
  return joined(names, ", ") +
         (sms.size() > most_named ? formatted(" and {} more", sms.size() - most_named) : "");
}

}  // namespace

std::string VoteTally::count(std::span<const Ballot> ballots) {
  if (std::ranges::count(ballots, no_sm, &Ballot::sm) > 0) return "a block never reported";
  std::set<u32> present;
  for (const Ballot& ballot : ballots) {
    present.insert(ballot.sm);
    SmPace& pace = pace_[ballot.sm];
    pace = {std::min(pace.fewest_cycles, ballot.cycles), pace.ballots + 1};
  }
  std::set<u32> dissenters;
  std::vector<std::string> kinds;
  for (std::size_t kind = 0; kind < vote_kinds; ++kind) {
    std::map<u32, std::set<u32>> backers;
    for (const Ballot& ballot : ballots) backers[ballot.digests[kind]].insert(ballot.sm);
    if (backers.size() < 2) continue;
    const auto majority = std::ranges::max_element(
        backers, {}, [](const auto& entry) { return entry.second.size(); });
    if (2 * majority->second.size() <= present.size()) {
      return formatted("no majority of its SMs agrees in {}", vote_kind_names.at(kind));
    }
    backers.erase(majority);
    for (const auto& [digest, sms] : backers) dissenters.insert(sms.begin(), sms.end());
    kinds.emplace_back(vote_kind_names.at(kind));
  }
  if (dissenters.empty()) return "";
  return formatted("{} {} with the other {} in {}", name_sms(dissenters),
                   dissenters.size() == 1 ? "disagrees" : "disagree",
                   present.size() - dissenters.size(), joined(kinds, ", "));
}

std::string VoteTally::laggards() const {
  // An H100's SMs are within 0.1%. A block may be preempted, so an SM's best of several counts.
  constexpr double most_lag = 1.1;
  constexpr u32 fewest_ballots = 8;
  std::vector<u32> cycles;
  cycles.reserve(pace_.size());
  for (const auto& [sm, pace] : pace_) cycles.push_back(pace.fewest_cycles);
  if (cycles.size() < 3) return "";
  std::ranges::sort(cycles);
  const double usual = cycles[cycles.size() / 2];
  std::set<u32> slow;
  double worst = 0;
  for (const auto& [sm, pace] : pace_) {
    if (pace.ballots < fewest_ballots || pace.fewest_cycles <= most_lag * usual) continue;
    slow.insert(sm);
    worst = std::max(worst, pace.fewest_cycles / usual);
  }
  if (slow.empty()) return "";
  return formatted("{} {} {:.2f} times the cycles of the others", name_sms(slow),
                   slow.size() == 1 ? "takes" : "take up to", worst);
}

}  // namespace gpudyno
