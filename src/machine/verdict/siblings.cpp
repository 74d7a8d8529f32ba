#include <algorithm>
#include <map>
#include <tuple>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/verdict/rules.hpp"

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
  Shortfall shortfall = Shortfall::proven;

  [[nodiscard]] double share() const { return measured->figure() / typical; }
};

bool follows_the_link(const Measurement& one) { return traits_of(one).bound == Bound::link; }

/// The share of the typical rate under which a sibling is slow. Zero for what varies by itself.
double sibling_floor(const Evidence& device, const Measurement& one) {
  const Traits traits = traits_of(one);
  if (traits.steady) {
    if (!device.is_gpu()) return 0.7;
    // Chips of one model reach different clocks at their power limit.
    return one.metric == Metric::flops ? 0.88 : 0.92;
  }
  if (!one.headline || !device.is_gpu()) return 0;
  if (traits.bound == Bound::gemm) return 0.8;
  return traits.bound == Bound::link ? 0.7 : 0;
}

/// With the faster of the two in the middle, so that of two siblings the slower is judged.
void find_lags(std::vector<Sibling>& field, const std::vector<Evidence>& devices,
               std::vector<std::vector<Lag>>& lags) {
  std::ranges::sort(field, {}, [](const Sibling& one) { return one.measured->figure(); });
  const Measurement& typical = *field[field.size() / 2].measured;
  std::vector<Sibling> slow;
  for (const Sibling& sibling : field) {
    const Measurement& one = *sibling.measured;
    if (lags_behind(one, typical, sibling_floor(devices[sibling.device], one))) {
      slow.push_back(sibling);
    }
  }
  for (const Sibling& sibling : slow) {
    const Evidence& device = devices[sibling.device];
    // Where there are two sockets, half of the GPUs may be far from the memory that we were given.
    const bool far = follows_the_link(typical) && slow.size() > 1 &&
                     2 * slow.size() == field.size() && device.has_far_memory();
    // Each module has a power mode of its own.
    const bool explicable = far || device.spec().integrated;
    lags[sibling.device].push_back({sibling.measured, typical.figure(), field.size() - 1,
                                    explicable ? Shortfall::explicable : Shortfall::proven});
  }
}

/// What two devices of one kind must also have in common to be held against each other in a case.
using Setting = std::tuple<std::size_t, std::optional<double>>;

Setting setting_of(const Evidence& device, const Measurement& one) {
  if (follows_the_link(one)) return {device.host_kind, device.path_bandwidth()};
  // One chip is sold on boards with different power budgets.
  if (one.metric == Metric::flops) return {0, device.sensors.default_power_limit_watts};
  return {};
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
                              one.subject.benchmark + (type.empty() ? "" : " " + type),
                              describe_rate(one, one.figure()), format_share(lag.share()),
                              describe_rate(one, lag.typical)));
  }
  return joined(parts, "; ");
}

Finding lagging_device(const Evidence& device, const std::vector<Lag>& lags) {
  const std::string evidence =
      formatted("It is slower than {} of its kind: {}.", count_of(lags.front().siblings, "other"),
                describe_lags(lags));
  if (device.is_gpu()) {
    return device.slowness("slow-card", std::ranges::max(lags, {}, &Lag::shortfall).shortfall,
                           evidence, "its cooling, its slot or the GPU itself",
                           "Swap it with a sibling, and see whether the slowness moves with it.");
  }
  return {"slow-host", Severity::warning,
          formatted("{} It ran on {}. The likely cause is other work on the host, fewer allowed "
                    "cores, a power-saving governor or a missing memory module.",
                    evidence, count_of(device.spec().threads, "thread")),
          "Compare 'top', 'lscpu' and 'free' with those of a faster host."};
}

}  // namespace

void judge_siblings(const std::vector<Evidence>& devices, std::vector<Findings>& findings) {
  std::map<std::pair<std::size_t, Setting>, std::map<Subject, std::vector<Sibling>>> fields;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (devices[i].spec().name.empty()) continue;
    for (const Measurement* one : devices[i].timed) {
      if (sibling_floor(devices[i], *one) == 0) continue;
      fields[{devices[i].kind, setting_of(devices[i], *one)}][one->subject].push_back({i, one});
    }
  }
  std::vector<std::vector<Lag>> lags(devices.size());
  for (auto& [kind, subjects] : fields) {
    for (auto& [subject, field] : subjects) find_lags(field, devices, lags);
  }
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (lags[i].empty()) continue;
    // A sibling settles what the link alone left open.
    if (std::ranges::any_of(lags[i],
                            [](const Lag& lag) { return follows_the_link(*lag.measured); })) {
      std::erase_if(findings[i], [](const Finding& finding) {
        return finding.code == "slow-transfer" && finding.severity == Severity::warning;
      });
    }
    findings[i].push_back(lagging_device(devices[i], lags[i]));
  }
}

}  // namespace gpudyno
