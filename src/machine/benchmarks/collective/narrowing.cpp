#include "machine/benchmarks/collective/narrowing.hpp"

#include <algorithm>
#include <map>

namespace gpudyno {
namespace {

/// Every pair of eight parts. Of more, a bad link may never be tried.
constexpr std::size_t most_pair_rounds = 7;

/// A round robin: the last seat stays, and the others go round. With an odd count it is empty.
std::vector<PartPair> pairs_in_round(std::size_t parts, std::size_t round) {
  const std::size_t moving = parts - 1 + parts % 2;
  std::vector<PartPair> pairs;
  if (parts % 2 == 0) pairs.emplace_back(round, moving);
  for (std::size_t step = 1; 2 * step < moving; ++step) {
    pairs.emplace_back(std::minmax({(round + step) % moving, (round + moving - step) % moving}));
  }
  return pairs;
}

struct PairEvidence {
  Culprits culprits;
  bool all_explained = true;
  bool all_passed = true;
};

PairEvidence weigh_pairs(const Narrowing& search, const std::map<PartPair, double>& rates) {
  std::vector<double> sorted;
  sorted.reserve(rates.size());
  for (const auto& [pair, rate] : rates) sorted.push_back(rate);
  std::ranges::sort(sorted);
  const double least = search.by_speed ? 0.7 * sorted[sorted.size() * 3 / 4] : 0;

  std::vector<bool> passed(search.parts);
  std::vector<PartPair> bad;
  for (const auto& [pair, rate] : rates) {
    if (rate > least) {
      passed[pair.first] = passed[pair.second] = true;
    } else {
      bad.push_back(pair);
    }
  }
  PairEvidence evidence{.all_passed = bad.empty() && std::ranges::count(passed, false) == 0};
  std::vector<int> witnesses(search.parts);
  for (const auto& [a, b] : bad) {
    witnesses[a] += passed[b] ? 1 : 0;
    witnesses[b] += passed[a] ? 1 : 0;
  }
  const auto blamed = [&](std::size_t part) { return !passed[part] && witnesses[part] >= 2; };
  for (std::size_t part = 0; part < search.parts; ++part) {
    if (blamed(part)) evidence.culprits.parts.push_back(part);
  }
  for (const auto& [a, b] : bad) {
    if (passed[a] && passed[b]) {
      evidence.culprits.links.emplace_back(a, b);
    } else if (!blamed(a) && !blamed(b)) {
      evidence.all_explained = false;
    }
  }
  return evidence;
}

}  // namespace

Culprits narrow_down(const Narrowing& search, const TryPairs& try_pairs) {
  if (search.parts < 3) return {};
  std::map<PartPair, double> rates;
  PairEvidence evidence;
  const std::size_t rounds = std::min(search.parts - 1 + search.parts % 2, most_pair_rounds);
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::vector<PartPair> pairs = pairs_in_round(search.parts, round);
    const std::vector<double> measured = try_pairs(pairs);
    for (std::size_t i = 0; i < pairs.size(); ++i) rates[pairs[i]] = measured.at(i);
    evidence = weigh_pairs(search, rates);
    // Of three parts, one is in both of the first two pairs.
    if (evidence.all_passed && !search.suspected && search.parts > 3) break;
    if (evidence.all_explained && !evidence.culprits.empty()) break;
    // Each round that hangs costs a deadline, and what fails for all is no one part's fault.
    const auto works = [](const auto& tried) { return tried.second > 0; };
    if (round >= 2 && std::ranges::none_of(rates, works)) break;
  }
  return evidence.culprits;
}

}  // namespace gpudyno
