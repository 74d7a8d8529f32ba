#include "machine/verdict/judge.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "machine/burn/endurance.hpp"
#include "machine/verdict/criteria.hpp"
#include "machine/verdict/notes.hpp"
#include "machine/verdict/rules.hpp"
#include "result/merge.hpp"

namespace gpudyno {
namespace {

/// A back end that is simply absent hides nothing; a broken one may hide a GPU.
Finding finding_on(const Problem& problem) {
  if (problem.code.ends_with("-binding")) {
    return {problem.code, problem.code == "narrow-binding" ? Severity::warning : Severity::info,
            problem.message, problem.advice};
  }
  if (problem.code == "slow-collective") {
    return {problem.code, Severity::warning, problem.message, problem.advice};
  }
  if (problem.code == "gpu-absent") {
    return {problem.code, Severity::fault, problem.message, problem.advice};
  }
  return {problem.code, problem.code.starts_with("no-") ? Severity::info : Severity::doubt,
          problem.message, problem.advice};
}

void judge_answers(const Measurements& measured, Findings& findings) {
  for (const Measurement* one : measured) {
    if (is_candidate(*one) || (one->status == Status::ok && one->reason.empty())) continue;
    // A device's id changes when results are merged, so a reason does not hold it.
    const std::string whose = one->reason.starts_with("SM ") ? one->device + " " : "";
    const std::string evidence =
        formatted("{}: {}{}.", to_string(one->subject), whose, one->reason);
    if (one->status == Status::ok && !whose.empty()) {
      findings.push_back({"slow-sm", Severity::warning,
                          evidence + " The likely cause is a fault of that SM.",
                          "Run 'gpudyno burn', and see whether the same SM is named."});
    } else if (one->status == Status::wrong) {
      findings.push_back(
          {"wrong-result", Severity::fault,
           evidence + " The likely cause is failing memory or logic, or an overclock.",
           "Do not trust this device's work. Run it again at stock clocks, and look "
           "in dmesg for hardware errors."});
    } else if (one->status == Status::failed) {
      findings.push_back({"failed-measurement", Severity::fault,
                          evidence + " The likely cause is a fault in the device or its driver.",
                          "Run it again. If it repeats, look in dmesg for Xid and other errors."});
    }
  }
}

bool spans_gpus(const Measurement& one) { return one.subject.params.contains("cards"); }

/// Benchmarks that were asked for by name may apply to one back end only, or span the GPUs and
/// stand under one of them. Then a GPU is missed only if another of its back end was measured by
/// itself.
std::set<std::string> back_ends_measured(const Result& result) {
  std::set<std::string> back_ends;
  for (const Measurement& one : result.measurements) {
    if (one.status == Status::skipped || spans_gpus(one)) continue;
    back_ends.insert(one.device.substr(0, one.device.find(':')));
  }
  return back_ends;
}

void judge_idleness(const Result& result, const DeviceRecord& gpu, const Measurements& measured,
                    const std::set<std::string>& back_ends, bool named, Findings& findings) {
  const auto skipped = [](const Measurement* one) { return one->status == Status::skipped; };
  // An interrupt and a problem have each said it already.
  if (gpu.passive) return;
  if (!result.complete || !gpu.problems.empty() || !std::ranges::all_of(measured, skipped)) return;
  const std::string& id = gpu.spec.id;
  if (named && !back_ends.contains(id.substr(0, id.find(':')))) return;
  findings.push_back({"not-measured", Severity::doubt,
                      formatted("It is listed, but nothing was measured on it{}.",
                                measured.empty() ? "" : ": " + measured.front()->reason),
                      "Measure it, or leave it out with --device."});
}

/// Enters findings in the Result, and keeps the gravest severity.
class FindingLog {
 public:
  explicit FindingLog(Result& result) : result_(&result) {
    result.findings.clear();
    for (const Host& host : result.hosts)
      accepted_[host.name] = criteria_for(host, result).accepted;
  }

  /// Returns the gravest of these that counts.
  Severity enter(const std::string& host, const std::string& device, const Findings& findings) {
    const std::vector<std::string>& accepted =
        accepted_.contains(host) ? accepted_.at(host) : result_->criteria.accepted;
    Severity gravest = Severity::info;
    for (Finding finding : findings) {
      finding.host = host;
      finding.device = device;
      finding.accepted = finding.severity != Severity::info && is_acceptable(finding.code) &&
                         std::ranges::count(accepted, finding.code) > 0;
      if (finding.accepted) {
        finding.severity = Severity::info;
        finding.action.reset();
      }
      if (finding.severity == Severity::doubt) finding.action = Action::rerun;
      gravest = std::max(gravest, finding.severity);
      if (finding.severity == Severity::doubt) finding.severity = Severity::warning;
      result_->findings.push_back(std::move(finding));
    }
    gravest_ = std::max(gravest_, gravest);
    return gravest;
  }

  [[nodiscard]] Severity gravest() const { return gravest_; }

  [[nodiscard]] Verdict verdict_for(Severity severity) const {
    if (severity == Severity::fault) return Verdict::fail;
    return severity == Severity::doubt || !result_->complete ? Verdict::inconclusive
                                                             : Verdict::pass;
  }

 private:
  Result* result_;
  std::map<std::string, std::vector<std::string>> accepted_;  ///< By host.
  Severity gravest_ = Severity::info;
};

void judge_hosts(const Result& result, FindingLog& log) {
  std::map<std::string_view, std::set<std::string_view>> gpus;
  for (const DeviceRecord& device : result.devices) {
    const Spec& spec = device.spec;
    if (!spec.gpu && !spec.is_cuda()) continue;
    gpus[device.host].insert(spec.uuid.empty() ? spec.id : spec.uuid);
  }
  for (const Host& host : result.hosts) {
    Findings findings;
    std::ranges::transform(host.problems, std::back_inserter(findings), finding_on);
    const auto found = std::ssize(gpus[host.name]);
    const int expected = criteria_for(host, result).gpus.value_or(0);
    // A list that never came says nothing of the GPUs.
    if (found < expected &&
        std::ranges::count(host.problems, "sensors-failed", &Problem::code) == 0) {
      findings.push_back(
          {"missing-cards", Severity::fault,
           formatted("The host has {} in this result, of {} expected. The likely cause is a GPU "
                     "that fell off the bus, or one that the job was not given.",
                     count_of(found, "GPU"), expected),
           "Compare 'nvidia-smi -L' with 'lspci -d 10de:' and CUDA_VISIBLE_DEVICES, and look in "
           "dmesg for Xid 79."});
    }
    log.enter(host.name, "", findings);
  }
}

/// Hosts of which one number was expected count together.
void count_hosts(const Result& result, FindingLog& log) {
  std::map<int, std::vector<const Host*>> by_expected;
  for (const Host& host : result.hosts) {
    by_expected[criteria_for(host, result).hosts.value_or(0)].push_back(&host);
  }
  by_expected.try_emplace(result.criteria.hosts.value_or(0));
  for (const auto& [expected, hosts] : by_expected) {
    if (std::ssize(hosts) >= expected) continue;
    log.enter(result.criteria.hosts ? "" : hosts.front()->name, "",
              {{"missing-hosts", Severity::fault,
                formatted("The result has {}, of {} expected. The likely cause is a host that is "
                          "down, or a task that ended before it wrote its file.",
                          count_of(hosts.size(), "host"), expected),
                "Compare the result's hosts with the job's list of nodes."}});
  }
}

/// Returns the hosts of which something was measured or read.
std::set<std::string> judge_devices(Result& result, FindingLog& log) {
  std::set<std::string> examined;
  const std::vector<Evidence> devices = gather_evidence(result);
  const std::vector<Measurements> measured = measurements_by_device(result);
  const std::set<std::string> back_ends = back_ends_measured(result);
  const bool spanned = std::ranges::any_of(result.measurements, spans_gpus);
  const bool named = !result.series.empty() || spanned;
  std::vector<Findings> findings(devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i) {
    judge_answers(measured[i], findings[i]);
    std::ranges::transform(result.devices[i].problems, std::back_inserter(findings[i]), finding_on);
    const bool only_tuned = !measured[i].empty() && std::ranges::all_of(measured[i], [](auto* one) {
      return is_candidate(*one);
    });
    if (!devices[i].is_gpu() || only_tuned) continue;
    judge_idleness(result, result.devices[i], measured[i], back_ends, named, findings[i]);
    judge_speed(devices[i], findings[i]);
    judge_endurance(devices[i], findings[i]);
    judge_link(devices[i], findings[i]);
    judge_sensors(devices[i], findings[i]);
  }
  judge_siblings(devices, findings);
  judge_pairs(devices, findings);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    DeviceRecord& device = result.devices[i];
    const Severity severity = log.enter(device.host, device.spec.id, findings[i]);
    const bool ran = std::ranges::count(measured[i], Status::ok, &Measurement::status) > 0 ||
                     (device.passive && device.sensors);
    // What spans hosts stands under one of them.
    if (ran || spanned ||
        std::ranges::any_of(measured[i], [](auto* one) { return is_candidate(*one); })) {
      examined.insert(device.host);
    }
    device.verdict.reset();
    if (ran || severity >= Severity::doubt) device.verdict = log.verdict_for(severity);
  }
  return examined;
}

}  // namespace

void judge_machine(Result& result, const Findings& others) {
  allow_for_boost(result);
  result.notes = notes_on(result);
  FindingLog log(result);
  judge_hosts(result, log);
  count_hosts(result, log);
  const std::set<std::string> examined = judge_devices(result, log);
  for (const Finding& other : others) log.enter(other.host, other.device, {other});
  std::ranges::stable_sort(result.findings, std::greater(), &Finding::severity);

  judge_actions(result, examined);
  const bool ran =
      std::ranges::count(result.hosts, Action::rerun, &Host::action) == 0 && !examined.empty();
  result.verdict = log.verdict_for(std::max(log.gravest(), ran ? Severity::info : Severity::doubt));
}

}  // namespace gpudyno
