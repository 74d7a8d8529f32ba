#include <algorithm>
#include <map>
#include <tuple>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/verdict/rules.hpp"
#include "result/range.hpp"

namespace gpudyno {
namespace {

struct Sibling {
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

bool is_pair(const Measurement& one) { return traits_of(one).bound == Bound::peer; }

/// The share of the typical rate under which a sibling is slow. Zero for what varies by itself.
double sibling_floor(const Evidence& device, const Measurement& one) {
  const Traits traits = traits_of(one);
  if (traits.steady) {
    if (!device.is_gpu()) return 0.7;
    // Chips of one model reach different clocks at their power limit.
    return one.metric == Metric::flops ? 0.88 : 0.92;
  }
  if (is_pair(one)) return 0.7;
  return traits.bound == Bound::link && one.headline && !device.link_is_degraded() ? 0.7 : 0;
}

/// With the faster of the two in the middle, so that of two siblings the slower is judged.
void find_lags(std::vector<Sibling>& field, const std::vector<Evidence>& devices,
               std::vector<std::vector<Lag>>& lags) {
  std::ranges::sort(field, {}, [](const Sibling& one) { return one.measured->figure(); });
  const Measurement& typical = *field[field.size() / 2].measured;
  std::vector<Sibling> slow;
  for (const Sibling& sibling : field) {
    const Measurement& one = *sibling.measured;
    const bool noise = figure_range(one).high >= figure_range(typical).low;
    const double floor = sibling_floor(devices[sibling.device], one);
    if (one.figure() < floor * typical.figure() && !noise) slow.push_back(sibling);
  }
  for (const Sibling& sibling : slow) {
    lags[sibling.device].push_back(
        {sibling.measured, typical.figure(), field.size() - 1, 3 * slow.size() <= field.size()});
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

Finding lagging_device(const Evidence& device, const std::vector<Lag>& lags) {
  const std::string evidence =
      formatted("It is slower than {} of its model: {}.", count_of(lags.front().siblings, "other"),
                describe_lags(lags));
  if (device.is_gpu()) {
    return device.slowness("slow-card", evidence, "its cooling, its slot or the GPU itself",
                           "Swap it with a sibling, and see whether the slowness moves with it.");
  }
  return {"slow-host", Severity::warning,
          formatted("{} It ran on {}. The likely cause is other work on the host, fewer allowed "
                    "cores, a power-saving governor or a missing memory module.",
                    evidence, count_of(device.spec().threads, "thread")),
          "Compare 'top', 'lscpu' and 'free' with those of a faster host."};
}

Finding lagging_pairs(const Evidence& device, const std::vector<Lag>& lags) {
  Finding finding = device.slowness(
      "slow-pair",
      formatted("It reaches a GPU more slowly than other pairs do: {}.", describe_lags(lags)),
      "an NVLink that is down, or a path through another switch or socket",
      "Look at 'nvidia-smi nvlink -s' and 'nvidia-smi topo -m'. If the machine is wired so, pass "
      "--accept slow-pair.");
  // Where many pairs are slower, that is how the machine is built.
  if (finding.severity == Severity::fault && !lags.front().rare)
    finding.severity = Severity::warning;
  return finding;
}

}  // namespace

void judge_siblings(const std::vector<Evidence>& devices, std::vector<Findings>& findings) {
  // A MIG slice has its GPU's name, and a GPU seen through OpenCL runs other code.
  using Model = std::tuple<std::string_view, int, bool>;
  std::map<Model, std::map<Subject, std::vector<Sibling>>> fields;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const Spec& spec = devices[i].spec();
    if (spec.name.empty()) continue;
    auto& subjects = fields[{spec.name, spec.is_cpu() ? 0 : spec.sms, spec.is_opencl()}];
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
    if (!own.empty()) findings[i].push_back(lagging_device(devices[i], own));
    if (!pairs.empty()) findings[i].push_back(lagging_pairs(devices[i], pairs));
  }
}

}  // namespace gpudyno
