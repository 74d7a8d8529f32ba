// One verdict and one action for each host, which is all that a scheduler can use.
#include <algorithm>
#include <map>

#include "machine/verdict/rules.hpp"

namespace gpudyno {
namespace {

Action action_for_fault(const std::string& code) {
  static const std::map<std::string, Action> known{
      {"gpu-lost", Action::reboot},
      {"gpu-absent", Action::reboot},
      {"reset-required", Action::reset},
      {"ecc-uncorrected", Action::reset},
      {"remap-pending", Action::reset},
      {"repair-pending", Action::reset},
      {"nvlink-down", Action::reset},
      {"remap-failed", Action::replace},
      {"sram-errors", Action::replace},
      // A host that is missing says nothing of those that are there.
      {"missing-hosts", Action::none},
      // A kernel that is wrong says nothing of its host.
      {"no-winner", Action::none}};
  // What no command cures needs a person, and no new jobs until then.
  return known.contains(code) ? known.at(code) : Action::drain;
}

void blame(Host& host, const BlamedGpu& gpu) {
  const auto same = [&](const BlamedGpu& other) {
    return other.device == gpu.device && other.pci_address == gpu.pci_address;
  };
  if (std::ranges::none_of(host.blamed, same)) host.blamed.push_back(gpu);
}

void conclude(Host& host, bool examined) {
  for (const Problem& problem : host.problems) {
    const bool driver = problem.code.starts_with("driver-") || problem.code == "no-driver";
    if (driver && host.cause == "missing-cards") host.cause = problem.code;
  }
  if (!examined) host.action = std::max(host.action, Action::rerun);
  host.verdict = host.action == Action::none ? Verdict::pass : Verdict::inconclusive;
  if (host.action > Action::rerun) host.verdict = Verdict::fail;
}

}  // namespace

void judge_actions(Result& result, const std::set<std::string>& examined) {
  std::map<std::string_view, Host*> hosts;
  for (Host& host : result.hosts) {
    hosts[host.name] = &host;
    host.action = Action::none;
    host.cause.clear();
    host.blamed.clear();
  }
  std::map<std::pair<std::string_view, std::string_view>, const Spec*> specs;
  for (const DeviceRecord& one : result.devices) specs[{one.host, one.spec.id}] = &one.spec;

  for (Finding& finding : result.findings) {
    if (finding.severity == Severity::fault && !finding.action) {
      finding.action = action_for_fault(finding.code);
    }
    const Action action = finding.action.value_or(Action::none);
    if (action == Action::none || !hosts.contains(finding.host)) continue;
    Host& host = *hosts.at(finding.host);
    if (action < host.action) continue;
    if (action > host.action) {
      host.action = action;
      host.cause = finding.code;
      host.blamed.clear();
    }
    const Spec* spec = specs[{finding.host, finding.device}];
    if (spec != nullptr && !spec->is_cpu())
      blame(host, {spec->id, spec->serial, spec->pci_address});
    for (const Problem& problem : host.problems) {
      if (problem.code != finding.code || problem.pci_address.empty()) continue;
      blame(host, {.pci_address = problem.pci_address});
    }
  }
  for (Host& host : result.hosts) conclude(host, result.complete && examined.contains(host.name));
}

}  // namespace gpudyno
