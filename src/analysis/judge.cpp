#include "analysis/judge.hpp"

#include <algorithm>

#include "analysis/notes.hpp"
#include "core/format.hpp"

namespace gpudyno {
namespace {

/// A back end that is simply absent hides nothing; a broken one may hide a card.
bool is_absence(const Problem& problem) { return problem.code.starts_with("no-"); }

void add_measurement_faults(Result& result) {
  for (const Measurement& one : result.measurements) {
    if (one.status != Status::wrong && one.status != Status::failed) continue;
    const bool wrong = one.status == Status::wrong;
    result.findings.push_back(
        {one.host, one.device, wrong ? "wrong-result" : "failed-measurement", Severity::fault,
         formatted("{}: {}.", to_string(one.subject), one.reason),
         "Run it again. If it repeats, look in dmesg for hardware and driver errors."});
  }
}

}  // namespace

void judge(Result& result) {
  result.notes = notes_on(result);
  result.findings.clear();
  add_measurement_faults(result);
  const bool fault = !result.findings.empty();

  bool doubt = !result.complete ||
               std::ranges::count(result.measurements, Status::ok, &Measurement::status) == 0;
  for (const Host& host : result.hosts) {
    for (const Problem& problem : host.problems) {
      doubt = doubt || !is_absence(problem);
      result.findings.push_back({host.name, "", problem.code,
                                 is_absence(problem) ? Severity::info : Severity::warning,
                                 problem.message, problem.advice});
    }
  }
  for (const DeviceRecord& device : result.devices) {
    for (const Problem& problem : device.problems) {
      doubt = true;
      result.findings.push_back({device.host, device.spec.id, problem.code, Severity::warning,
                                 problem.message, problem.advice});
    }
  }
  result.verdict = doubt ? Verdict::inconclusive : Verdict::pass;
  if (fault) result.verdict = Verdict::fail;
}

}  // namespace gpudyno
