#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/findings/rules.hpp"
#include "analysis/range.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

struct Entrant {
  std::size_t device = 0;
  const Measurement* measured = nullptr;
};

/// One measurement that lags.
struct Lag {
  const Measurement* measured = nullptr;
  double typical = 0;
  std::size_t siblings = 0;
  bool rare = false;  ///< No more than a third of the field lags.

  [[nodiscard]] double share() const { return measured->figure() / typical; }
};

bool is_pair(const Measurement& one) { return one.subject.benchmark == "transfer.peer"; }

/// The share of the typical rate under which a sibling is slow. Zero for what varies by itself.
double sibling_floor(const Evidence& device, const Measurement& one) {
  static const std::set<std::string> steady{"memory.read",   "memory.write",  "memory.copy",
                                            "memory.scale",  "memory.add",    "memory.triad",
                                            "burn.multiply", "arithmetic.fma"};
  if (steady.contains(one.subject.benchmark)) {
    if (one.subject.variant == "driver") return 0;
    if (!device.is_card()) return 0.7;
    // Chips of one model reach different clocks at their power limit.
    return one.metric == Metric::flops ? 0.88 : 0.92;
  }
  if (is_pair(one)) return 0.7;
  return fills_the_link(one) && one.headline && !device.link_is_degraded() ? 0.7 : 0;
}

/// With the faster of the two in the middle, so that of two siblings the slower is judged.
void find_lags(std::vector<Entrant>& field, const std::vector<Evidence>& devices,
               std::vector<std::vector<Lag>>& lags) {
  std::ranges::sort(field, {}, [](const Entrant& one) { return one.measured->figure(); });
  const Measurement& typical = *field[field.size() / 2].measured;
  std::vector<Entrant> slow;
  for (const Entrant& entrant : field) {
    const Measurement& one = *entrant.measured;
    const bool noise = figure_range(one).high >= figure_range(typical).low;
    const double floor = sibling_floor(devices[entrant.device], one);
    if (one.figure() < floor * typical.figure() && !noise) slow.push_back(entrant);
  }
  for (const Entrant& entrant : slow) {
    lags[entrant.device].push_back(
        {entrant.measured, typical.figure(), field.size() - 1, 3 * slow.size() <= field.size()});
  }
}

std::string describe_lags(std::vector<Lag> lags) {
  constexpr std::size_t most_named = 3;
  std::ranges::sort(lags, {}, &Lag::share);
  std::vector<std::string> parts;
  for (const Lag& lag : lags) {
    if (parts.size() == most_named) {
      parts.push_back(formatted("and {} more", lags.size() - most_named));
      break;
    }
    const Measurement& one = *lag.measured;
    const std::string type = one.subject.text("type");
    parts.push_back(formatted("{} gave {}, {} of the typical {}",
                              is_pair(one)
                                  ? "the copy to " + one.subject.text("to")
                                  : one.subject.benchmark + (type.empty() ? "" : " " + type),
                              describe_rate(one, one.figure()), format_share(lag.share()),
                              describe_rate(one, lag.typical)));
  }
  return joined(parts, "; ");
}

Remark lagging_device(const Evidence& device, const std::vector<Lag>& lags) {
  const std::string evidence =
      formatted("It is slower than {} of its model: {}.", count_of(lags.front().siblings, "other"),
                describe_lags(lags));
  if (device.is_card()) {
    return device.slowness("slow-card", evidence, "its cooling, its slot or the card itself",
                           "Swap it with a sibling, and see whether the slowness moves with it.");
  }
  return {"slow-host", Weight::warning,
          formatted("{} It ran on {}. The likely cause is other work on the host, fewer allowed "
                    "cores, a power-saving governor or a missing memory module.",
                    evidence, count_of(device.spec().threads, "thread")),
          "Compare 'top', 'lscpu' and 'free' with those of a faster host."};
}

Remark lagging_pairs(const Evidence& device, const std::vector<Lag>& lags) {
  Remark remark = device.slowness(
      "slow-pair",
      formatted("It reaches a card more slowly than other pairs do: {}.", describe_lags(lags)),
      "an NVLink that is down, or a path through another switch or socket",
      "Look at 'nvidia-smi nvlink -s' and 'nvidia-smi topo -m'. If the machine is wired so, pass "
      "--accept slow-pair.");
  // Where many pairs are slower, that is how the machine is built.
  if (remark.weight == Weight::fault && !lags.front().rare) remark.weight = Weight::warning;
  return remark;
}

}  // namespace

void judge_siblings(const std::vector<Evidence>& devices, std::vector<Remarks>& remarks) {
  // A MIG slice has its card's name, and a card seen through OpenCL runs other code.
  using Model = std::tuple<std::string_view, int, bool>;
  std::map<Model, std::map<Subject, std::vector<Entrant>>> fields;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const Spec& spec = devices[i].spec();
    if (spec.name.empty()) continue;
    auto& subjects = fields[{spec.name, spec.is_cpu() ? 0 : spec.units, spec.is_opencl()}];
    for (const Measurement* one : devices[i].timed) {
      if (sibling_floor(devices[i], *one) == 0) continue;
      subjects[is_pair(*one) ? Subject{one->subject.benchmark} : one->subject].push_back({i, one});
    }
  }
  std::vector<std::vector<Lag>> lags(devices.size());
  for (auto& [model, subjects] : fields) {
    for (auto& [subject, field] : subjects) find_lags(field, devices, lags);
  }
  for (std::size_t i = 0; i < devices.size(); ++i) {
    std::vector<Lag> pairs;
    std::vector<Lag> own;
    for (const Lag& lag : lags[i]) (is_pair(*lag.measured) ? pairs : own).push_back(lag);
    if (!own.empty()) remarks[i].push_back(lagging_device(devices[i], own));
    if (!pairs.empty()) remarks[i].push_back(lagging_pairs(devices[i], pairs));
  }
}

}  // namespace gpudyno
