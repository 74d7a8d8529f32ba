#include "machine/benchmarks/probes/lessons.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

const Measurement* timed_case(const Measurements& timed, const Subject& subject) {
  const auto found = std::ranges::find(timed, subject, &Measurement::subject);
  return found == timed.end() ? nullptr : *found;
}

Measurements timed_variant(Measurements timed, const std::string& benchmark,
                           const std::string& variant) {
  std::erase_if(timed, [&](const Measurement* one) {
    return one->subject.benchmark != benchmark || one->subject.variant != variant;
  });
  return timed;
}

/// A sentence of as many clauses as have their figures.
class Clauses {
 public:
  explicit Clauses(const Measurements& timed) : timed_(&timed) {}

  void add(std::string clause) { clauses_.push_back(std::move(clause)); }

  /// `pattern` gets the first case's rate over the second's.
  void add_ratio(fmt::format_string<const std::string&> pattern, const Subject& fast,
                 const Subject& slow) {
    const Measurement* first = timed_case(*timed_, fast);
    const Measurement* second = timed_case(*timed_, slow);
    if (first == nullptr || second == nullptr) return;
    const double ratio = first->figure() / second->figure();
    add(formatted(pattern, formatted("{:.{}f}", ratio, ratio < 10 ? 1 : 0)));
  }

  [[nodiscard]] std::string sentence(std::string_view opening) const {
    return clauses_.empty() ? "" : formatted("{}: {}.", opening, joined(clauses_, "; "));
  }

 private:
  const Measurements* timed_;
  std::vector<std::string> clauses_;
};

Params whole_param(const std::string& name, std::int64_t value) { return {{name, value}}; }

/// Where the memory's line meets the arithmetic's, in operations per byte.
std::optional<double> ridge_of(const Measurements& timed, const std::string& type) {
  const Measurements curve = timed_variant(timed, "precision.intensity", type);
  if (curve.empty()) return std::nullopt;
  return std::ranges::max(curve, {}, &Measurement::flop_rate)->flop_rate() /
         std::ranges::max(curve, {}, &Measurement::bandwidth)->bandwidth();
}

void add_drift(Clauses& clauses, const Measurements& timed, const std::string& benchmark,
               std::string_view what) {
  const Measurements plain = timed_variant(timed, benchmark, "f32");
  if (plain.empty()) return;
  const Measurement& longest = *std::ranges::max(
      plain, {}, [](const Measurement* one) { return one->subject.integer("steps"); });
  if (!longest.error) return;
  const Measurement* cure = nullptr;
  for (const Measurement* one : timed) {
    const bool variant = one->subject.benchmark == benchmark && one != &longest &&
                         one->subject.params == longest.subject.params;
    if (!variant || !one->error || one->error->max_ulp > 1) continue;
    if (cure == nullptr || one->figure() > cure->figure()) cure = one;
  }
  std::string clause = formatted("f32 drifts {:.0f} ULP in {} {}", longest.error->max_ulp,
                                 longest.subject.text("steps"), what);
  if (cure != nullptr) {
    clause += formatted(", where {} stays within 1 ULP for {:.1f} times the time",
                        cure->subject.variant, longest.figure() / cure->figure());
  }
  clauses.add(clause);
}

}  // namespace

std::string access_lesson(const Spec& spec, const Measurements& timed) {
  Clauses clauses(timed);
  const auto stride = [](const char* benchmark, int words) {
    return Subject{benchmark, "32-bit", whole_param("stride", words)};
  };
  const auto pattern = [](const char* name) {
    return Subject{"access.pattern", "32-bit", {{"pattern", name}}};
  };
  clauses.add_ratio("a stride of 8 words takes {} times as long", stride("access.stride", 1),
                    stride("access.stride", 8));
  clauses.add_ratio("a start one word off {} times",
                    {"access.offset", "32-bit", whole_param("offset", 0)},
                    {"access.offset", "32-bit", whole_param("offset", 1)});
  clauses.add_ratio("random words {} times", pattern("in order"), pattern("random"));
  clauses.add_ratio("a stride of 32 in shared memory {} times", stride("access.shared", 1),
                    stride("access.shared", 32));
  const Measurement* global = timed_case(timed, stride("access.stride", 1));
  const Measurement* shared = timed_case(timed, stride("access.shared", 1));
  if (global != nullptr && spec.operations_per_clock.f32) {
    const double units = spec.sms * *spec.operations_per_clock.f32 / 2;
    const auto millions = [&](const Measurement* one) {
      return format_number(operands_per_lane(one->bandwidth(), units) / 1e6);
    };
    clauses.add(formatted(
        "each of the {:.0f} processing units gets {} million 32-bit operands per second from "
        "memory{}",
        units, millions(global),
        shared != nullptr ? formatted(" and {} million from shared memory", millions(shared))
                          : ""));
  }
  return clauses.sentence("Against neighbouring threads that read neighbouring 32-bit words");
}

std::string atomics_lesson(const Spec& /*spec*/, const Measurements& timed) {
  Clauses clauses(timed);
  const auto add = [](const char* benchmark, const char* type, const Value& sharers) {
    return Subject{benchmark, "add", {{"type", type}, {"sharers", sharers}}};
  };
  const Subject hot = add("atomics.global", "u32", "all");
  clauses.add_ratio("an address for each thread is {} times as fast",
                    add("atomics.global", "u32", std::int64_t{1}), hot);
  clauses.add_ratio("one counter a block in shared memory is {} times as fast",
                    add("atomics.shared", "u32", std::int64_t{256}), hot);
  clauses.add_ratio("that shared counter takes {} times as long in f32 as in u32",
                    add("atomics.shared", "u32", std::int64_t{256}),
                    add("atomics.shared", "f32", std::int64_t{256}));
  return clauses.sentence(
      "Spread your atomic adds, and do not send them all to one global address");
}

std::string warp_lesson(const Spec& /*spec*/, const Measurements& timed) {
  Clauses clauses(timed);
  const auto exchange = [](const char* way, const char* operation) {
    return Subject{"warp.exchange", way, {{"operation", operation}}};
  };
  clauses.add_ratio("a shuffle is {} times as fast as the same through shared memory",
                    exchange("instruction", "shuffle"), exchange("shared", "shuffle"));
  clauses.add_ratio("a ballot is {} times as fast", exchange("instruction", "ballot"),
                    exchange("shared", "ballot"));
  clauses.add_ratio("four branches within a warp take {} times as long as four between warps",
                    {"warp.divergence", "by-warp", whole_param("paths", 4)},
                    {"warp.divergence", "by-thread", whole_param("paths", 4)});
  return clauses.sentence("Let a warp's threads work together");
}

std::string registers_lesson(const Spec& /*spec*/, const Measurements& timed) {
  Clauses clauses(timed);
  Measurements live = timed_variant(timed, "registers.live", "free");
  std::erase_if(live, [](const Measurement* one) {
    return !one->resources || !one->resources->occupancy || one->resources->spill_bytes > 0;
  });
  if (!live.empty()) {
    const Measurement& most = *std::ranges::max(
        live, {}, [](const Measurement* one) { return one->resources->registers; });
    const double best = std::ranges::max(live, {}, &Measurement::flop_rate)->flop_rate();
    clauses.add(formatted("{} registers per thread, at {} occupancy, keep {} of the FMA rate",
                          most.resources->registers, format_share(*most.resources->occupancy),
                          format_share(most.flop_rate() / best)));
  }
  clauses.add_ratio("forcing 112 values into 64 registers takes {} times as long",
                    {"registers.live", "free", whole_param("values", 112)},
                    {"registers.live", "capped", whole_param("values", 112)});
  clauses.add_ratio("with 4 warps an SM, 4 independent FMAs run {} times as fast as 1",
                    {"registers.flight", "4-in-flight", whole_param("warps", 4)},
                    {"registers.flight", "1-in-flight", whole_param("warps", 4)});
  const auto mix = [&](const std::string& name) {
    return timed_case(timed, {"registers.issue", "chains", {{"instructions", name}}});
  };
  for (const auto& [name, words] : {std::pair{"fma+multiply", "a multiply"},
                                    std::pair{"fma+integer", "an integer operation"}}) {
    if (mix("fma") == nullptr || mix(name) == nullptr) continue;
    const double added = mix(name)->seconds->median / mix("fma")->seconds->median - 1;
    clauses.add(added < 0.2 ? formatted("{} issues beside an FMA", words)
                            : formatted("{} beside each FMA adds {:.0f}%", words, 100 * added));
  }
  return clauses.sentence("Give a thread the registers that it needs");
}

std::string precision_lesson(const Spec& /*spec*/, const Measurements& timed) {
  Clauses clauses(timed);
  std::vector<std::string> ridges;
  for (const char* type : {"f32", "f64"}) {
    if (const std::optional<double> ridge = ridge_of(timed, type)) {
      ridges.push_back(formatted("{:.1f} operations per byte in {}", *ridge, type));
    }
  }
  if (!ridges.empty()) clauses.add("memory binds below " + joined(ridges, " and "));
  add_drift(clauses, timed, "precision.sum", "additions");
  add_drift(clauses, timed, "precision.stepping", "time steps");
  return clauses.sentence("Choose precision by the job");
}

}  // namespace gpudyno
