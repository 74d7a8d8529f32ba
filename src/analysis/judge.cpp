#include "analysis/judge.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "analysis/criteria.hpp"
#include "analysis/findings/rules.hpp"
#include "analysis/notes.hpp"
#include "analysis/sustained.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

using Measurements = std::vector<const Measurement*>;

/// A back end that is simply absent hides nothing; a broken one may hide a card.
Remark remark_on(const Problem& problem) {
  if (problem.code.ends_with("-binding")) {
    return {problem.code, problem.code == "narrow-binding" ? Weight::warning : Weight::info,
            problem.message, problem.advice};
  }
  return {problem.code, problem.code.starts_with("no-") ? Weight::info : Weight::doubt,
          problem.message, problem.advice};
}

void judge_answers(const Measurements& measured, Remarks& remarks) {
  for (const Measurement* one : measured) {
    if (is_candidate(*one)) continue;
    const std::string evidence = formatted("{}: {}.", to_string(one->subject), one->reason);
    if (one->status == Status::wrong) {
      remarks.push_back(
          {"wrong-result", Weight::fault,
           evidence + " The likely cause is failing memory or logic, or an overclock.",
           "Do not trust this device's work. Run it again at stock clocks, and look "
           "in dmesg for hardware errors."});
    } else if (one->status == Status::failed) {
      remarks.push_back({"failed-measurement", Weight::fault,
                         evidence + " The likely cause is a fault in the device or its driver.",
                         "Run it again. If it repeats, look in dmesg for Xid and other errors."});
    }
  }
}

void judge_endurance(const Evidence& device, Remarks& remarks) {
  if (device.burn == nullptr || !device.is_card()) return;
  const Sustained held = sustained_in(*device.burn);
  // Nothing heats up within a few seconds.
  if (held.seconds < 5 || !held.rate || !held.first_rate || *held.rate >= 0.85 * *held.first_rate)
    return;
  Remark remark = device.slowness(
      "rate-drop",
      formatted("Under load its rate fell from {} to {}.", format_si(*held.first_rate, "FLOP/s"),
                format_si(*held.rate, "FLOP/s")),
      "cooling that does not keep up", "Compare the clock and the temperature in the timeline.");
  if (remark.weight != Weight::doubt) remark.weight = device.unless_laptop(Weight::warning);
  remarks.push_back(remark);
}

/// Turns remarks into the Result's findings, and keeps the heaviest.
class Docket {
 public:
  explicit Docket(Result& result) : result_(&result) { result.findings.clear(); }

  /// Returns the heaviest of these that counts.
  Weight enter(const std::string& host, const std::string& device, const Remarks& remarks) {
    constexpr std::array severities{Severity::info, Severity::warning, Severity::warning,
                                    Severity::fault};
    Weight heaviest = Weight::info;
    for (const auto& [code, weight, message, advice] : remarks) {
      const bool accepted = weight != Weight::info && is_acceptable(code) &&
                            std::ranges::count(result_->criteria.accepted, code) > 0;
      const Weight counted = accepted ? Weight::info : weight;
      result_->findings.push_back({host, device, code,
                                   severities.at(static_cast<std::size_t>(counted)), message,
                                   advice, accepted});
      heaviest = std::max(heaviest, counted);
    }
    heaviest_ = std::max(heaviest_, heaviest);
    return heaviest;
  }

  [[nodiscard]] Weight heaviest() const { return heaviest_; }

  [[nodiscard]] Verdict verdict_for(Weight weight) const {
    if (weight == Weight::fault) return Verdict::fail;
    return weight == Weight::doubt || !result_->complete ? Verdict::inconclusive : Verdict::pass;
  }

 private:
  Result* result_;
  Weight heaviest_ = Weight::info;
};

void judge_hosts(const Result& result, Docket& docket) {
  std::map<std::string_view, std::set<std::string_view>> cards;
  for (const DeviceRecord& device : result.devices) {
    const Spec& spec = device.spec;
    if (!spec.card && !spec.is_cuda()) continue;
    cards[device.host].insert(spec.uuid.empty() ? spec.id : spec.uuid);
  }
  for (const Host& host : result.hosts) {
    Remarks remarks;
    std::ranges::transform(host.problems, std::back_inserter(remarks), remark_on);
    const auto found = std::ssize(cards[host.name]);
    if (found < result.criteria.cards.value_or(0)) {
      remarks.push_back(
          {"missing-cards", Weight::fault,
           formatted("The host has {} in this result, of {} expected. The likely cause is a card "
                     "that fell off the bus, or one that the job was not given.",
                     count_of(found, "card"), *result.criteria.cards),
           "Compare 'nvidia-smi -L' with 'lspci -d 10de:' and CUDA_VISIBLE_DEVICES, and look in "
           "dmesg for Xid 79."});
    }
    docket.enter(host.name, "", remarks);
  }
  if (std::ssize(result.hosts) >= result.criteria.hosts.value_or(0)) return;
  docket.enter("", "",
               {{"missing-hosts", Weight::fault,
                 formatted("The result has {}, of {} expected. The likely cause is a host that is "
                           "down, or a task that ended before it wrote its file.",
                           count_of(result.hosts.size(), "host"), *result.criteria.hosts),
                 "Compare the result's hosts with the job's list of nodes."}});
}

void judge_devices(Result& result, Docket& docket) {
  const std::vector<Evidence> devices = gather_evidence(result);
  const std::vector<Measurements> measured = measurements_by_device(result);
  std::vector<Remarks> remarks(devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i) {
    judge_answers(measured[i], remarks[i]);
    std::ranges::transform(result.devices[i].problems, std::back_inserter(remarks[i]), remark_on);
    const bool only_tuned = !measured[i].empty() && std::ranges::all_of(measured[i], [](auto* one) {
      return is_candidate(*one);
    });
    if (!devices[i].is_card() || only_tuned) continue;
    judge_speed(devices[i], remarks[i]);
    judge_endurance(devices[i], remarks[i]);
    judge_sensors(devices[i], remarks[i]);
  }
  judge_siblings(devices, remarks);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    DeviceRecord& device = result.devices[i];
    const Weight weight = docket.enter(device.host, device.spec.id, remarks[i]);
    const bool ran = std::ranges::count(measured[i], Status::ok, &Measurement::status) > 0;
    device.verdict.reset();
    if (ran || weight >= Weight::doubt) device.verdict = docket.verdict_for(weight);
  }
}

void judge_tunings(const Result& result, Docket& docket) {
  for (const Tuning& tuning : result.tunings) {
    Remarks remarks;
    judge_tuning(result, tuning, remarks);
    docket.enter(tuning.host, "", remarks);
  }
}

}  // namespace

void judge(Result& result) {
  allow_for_boost(result);
  result.notes = notes_on(result);
  Docket docket(result);
  judge_hosts(result, docket);
  judge_devices(result, docket);
  judge_tunings(result, docket);
  std::ranges::stable_sort(result.findings, std::greater(), &Finding::severity);

  const bool ran = std::ranges::count(result.measurements, Status::ok, &Measurement::status) > 0;
  result.verdict =
      docket.verdict_for(std::max(docket.heaviest(), ran ? Weight::info : Weight::doubt));
}

}  // namespace gpudyno
