#include "machine/benchmarks/gemm/speed_ups.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno::gemm {
namespace {

using Times = std::map<Subject, double>;

Times times_of(const Measurements& measured) {
  Times times;
  for (const Measurement* one : measured) {
    if (one->seconds && one->subject.group() == "gemm") times[one->subject] = one->seconds->median;
  }
  return times;
}

std::optional<double> time_for(const Times& times, const std::string& variant,
                               const Params& params) {
  const auto found = times.find({"gemm.multiply", variant, params});
  return found == times.end() ? std::nullopt : std::optional(found->second);
}

std::map<Params, double> transfer_times(const Times& times) {
  std::map<Params, double> added;
  for (const auto& [subject, seconds] : times) {
    if (subject.benchmark != "gemm.roundtrip") continue;
    if (const std::optional<double> alone = time_for(times, subject.variant, subject.params)) {
      added[subject.params] = std::max(0.0, seconds - *alone);
    }
  }
  return added;
}

const char* word_for(Baseline baseline) { return baseline == Baseline::serial ? "serial" : "BLAS"; }
const char* word_for(Transfers transfers) {
  return transfers == Transfers::counted ? "with" : "without";
}

std::string describe_count(const Standing& one, Baseline baseline, Transfers transfers) {
  return formatted("{}× ({} over {}, {} transfers)",
                   format_number(one.speed_up(baseline, transfers).value()),
                   one.measured->subject.variant, word_for(baseline), word_for(transfers));
}

/// At the largest size that has the slowest baseline too.
std::string describe_spread(const std::vector<Standing>& all, const std::string& type) {
  std::map<std::tuple<bool, double, Shape>, std::map<double, std::string>> counts;
  for (const Standing& one : all) {
    for (const Baseline baseline : {Baseline::serial, Baseline::blas}) {
      for (const Transfers transfers : {Transfers::ignored, Transfers::counted}) {
        const std::optional<double> gain = one.speed_up(baseline, transfers);
        if (!gain || one.type != type) continue;
        counts[{one.serial_seconds.has_value(), one.shape.flops(), one.shape}][*gain] =
            describe_count(one, baseline, transfers);
      }
    }
  }
  if (counts.empty() || counts.rbegin()->second.size() < 2) return "";
  const auto& [size, gains] = *counts.rbegin();
  return formatted("In {} at size {} the speed-up is anything from {} to {}.", type,
                   to_string(std::get<Shape>(size)), gains.begin()->second, gains.rbegin()->second);
}

std::string describe_size(const BreakEven& found) {
  if (found.size) return formatted("from about size {:.0f}", *found.size);
  if (found.first_win) return formatted("already at size {}", *found.first_win);
  return found.last_loss ? formatted("at no size up to {}", *found.last_loss) : "";
}

std::string describe_break_even(const std::vector<Standing>& all, const std::string& type) {
  std::set<Shape> squares;
  for (const Standing& one : all) {
    if (one.shape.is_square()) squares.insert(one.shape);
  }
  if (squares.size() < 2) return "";
  std::vector<std::string> sentences;
  for (const Transfers transfers : {Transfers::counted, Transfers::ignored}) {
    const std::string blas = describe_size(break_even(all, type, Baseline::blas, transfers));
    const std::string serial = describe_size(break_even(all, type, Baseline::serial, transfers));
    std::vector<std::string> parts;
    if (!blas.empty()) parts.push_back((blas == serial ? "BLAS and serial " : "BLAS ") + blas);
    if (!serial.empty() && serial != blas) parts.push_back("serial " + serial);
    if (parts.empty()) continue;
    sentences.push_back(formatted("In {} {} transfers it beats {}.", type, word_for(transfers),
                                  joined(parts, ", and ")));
  }
  return joined(sentences, " ");
}

std::string describe_tuned(const std::vector<Standing>& all, const Times& times) {
  std::map<std::string, std::pair<double, std::string>> largest;
  for (const Standing& one : all) {
    const Subject& subject = one.measured->subject;
    const std::optional<double> vendor = time_for(times, "vendor", subject.params);
    if (subject.variant != "tuned" || !vendor || !one.measured->seconds) continue;
    largest[one.type] = std::max(
        largest[one.type], {one.shape.flops(), formatted("{:.2f}× in {} at size {}",
                                                         *vendor / one.measured->seconds->median,
                                                         one.type, to_string(one.shape))});
  }
  std::vector<std::string> parts;
  parts.reserve(largest.size());
  for (const auto& [type, entry] : largest) parts.push_back(entry.second);
  return parts.empty() ? ""
                       : formatted("Against cuBLAS, tuned reaches {}.", joined(parts, " and "));
}

/// A default run has one GEMM of each type on each device, at sizes that suit them.
std::string describe_headlines(const Measurements& device, const Measurements& cpu) {
  const auto rates_of = [](const Measurements& measured) {
    std::map<std::string, double> rates;
    for (const Measurement* one : measured) {
      if (one->subject.benchmark != "gemm.multiply" || !one->seconds || one->flops == 0 ||
          one->subject.variant == "serial")
        continue;
      double& best = rates[one->subject.text("type")];
      best = std::max(best, one->flop_rate());
    }
    return rates;
  };
  const std::map<std::string, double> theirs = rates_of(cpu);
  std::vector<std::string> parts;
  for (const auto& [type, rate] : rates_of(device)) {
    if (theirs.contains(type))
      parts.push_back(formatted("{}× in {}", format_number(rate / theirs.at(type)), type));
  }
  if (parts.empty()) return "";
  return formatted("Without transfers, its GEMM's speed-up over the CPU's BLAS is {}.",
                   joined(parts, " and "));
}

}  // namespace

std::optional<double> Standing::seconds(Transfers transfers) const {
  if (!measured->seconds) return std::nullopt;
  if (transfers == Transfers::ignored) return measured->seconds->median;
  return transfer_seconds ? std::optional(measured->seconds->median + *transfer_seconds)
                          : std::nullopt;
}

std::optional<double> Standing::speed_up(Baseline baseline, Transfers transfers) const {
  const std::optional<double> theirs = baseline == Baseline::serial ? serial_seconds : blas_seconds;
  const std::optional<double> ours = seconds(transfers);
  return theirs && ours ? std::optional(*theirs / *ours) : std::nullopt;
}

Measurements cpu_gemms(const Result& result, const std::string& host) {
  Measurements found;
  for (const Measurement& one : result.measurements) {
    if (one.host == host && one.device == "cpu" && one.subject.group() == "gemm")
      found.push_back(&one);
  }
  return found;
}

std::vector<Standing> standings(const Measurements& device, const Measurements& cpu) {
  const Times cpu_times = times_of(cpu);
  const std::map<Params, double> transfers = transfer_times(times_of(device));
  std::map<std::string, std::size_t> type_order;
  std::vector<Standing> all;
  for (const Measurement* one : device) {
    const Params& params = one->subject.params;
    const std::optional<Shape> shape = Shape::of(params);
    if (one->subject.benchmark != "gemm.multiply" || !shape) continue;
    Standing& standing = all.emplace_back(Standing{one, *shape, one->subject.text("type")});
    type_order.try_emplace(standing.type, type_order.size());
    if (transfers.contains(params)) standing.transfer_seconds = transfers.at(params);
    Params on_cpu = params;
    if (standing.type != "f64") on_cpu["type"] = "f32";
    standing.serial_seconds = time_for(cpu_times, "serial", on_cpu);
    standing.blas_seconds = time_for(cpu_times, "vendor", on_cpu);
  }
  std::ranges::stable_sort(all, {}, [&](const Standing& one) {
    // A skipped variant is recorded before its variants.
    constexpr std::array<std::string_view, 4> below_vendor{"serial", "naive", "tiled", "tuned"};
    const auto way =
        std::ranges::find(below_vendor, one.measured->subject.variant) - below_vendor.begin();
    return std::tuple(type_order.at(one.type), !one.shape.is_square(), one.shape.flops(), one.shape,
                      way);
  });
  return all;
}

BreakEven break_even(const std::vector<Standing>& all, const std::string& type, Baseline baseline,
                     Transfers transfers) {
  std::map<std::uint64_t, double> best;
  for (const Standing& one : all) {
    const std::optional<double> gain = one.speed_up(baseline, transfers);
    if (!gain || one.type != type || !one.shape.is_square()) continue;
    best[one.shape.m] = std::max(best[one.shape.m], *gain);
  }
  BreakEven found;
  for (const auto& [size, gain] : best) {
    if (gain <= 1) {
      found = {.last_loss = size};
    } else if (!found.first_win) {
      found.first_win = size;
    }
  }
  if (found.last_loss && found.first_win) {
    // A straight line between the two, on logarithmic axes.
    const double below = std::log(best[*found.last_loss]);
    const double above = std::log(best[*found.first_win]);
    const double step = static_cast<double>(*found.first_win) / *found.last_loss;
    found.size = *found.last_loss * std::pow(step, below / (below - above));
  }
  return found;
}

std::string describe_blas(const Spec& spec, const std::string& library) {
  const auto uses = [&](const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return library.find("with " + name + " kernels") != std::string::npos;
    });
  };
  const bool avx512 = spec.architecture == "AVX-512";
  const bool before_avx2 = uses({"Prescott", "Core2", "Nehalem", "Sandybridge", "Barcelona"});
  const bool too_old =
      avx512 ? before_avx2 || uses({"Haswell", "Zen"}) : before_avx2 && spec.architecture == "AVX2";
  if (!too_old) return formatted("Its BLAS is {}.", library);
  return formatted(
      "Its BLAS is {}. They leave its {} unused, which flatters the GPUs: try "
      "OPENBLAS_CORETYPE={}.",
      library, spec.architecture, avx512 ? "SkylakeX" : "Haswell");
}

std::vector<std::string> describe_gemms(const Spec& spec, const Measurements& device,
                                        const Measurements& cpu) {
  if (spec.is_cpu()) {
    const auto blas = std::ranges::find_if(device, [](const Measurement* one) {
      return one->subject.group() == "gemm" && !one->library.empty();
    });
    if (blas == device.end()) return {};
    return {describe_blas(spec, (*blas)->library)};
  }
  const std::vector<Standing> all = standings(device, cpu);
  if (std::ranges::all_of(all, [](const Standing& one) { return one.measured->headline; })) {
    const std::string ratio = describe_headlines(device, cpu);
    return ratio.empty() ? std::vector<std::string>() : std::vector{ratio};
  }
  std::vector<std::string> notes;
  for (const std::string type : {"f32", "f64"}) {
    notes.push_back(describe_spread(all, type));
    notes.push_back(describe_break_even(all, type));
  }
  notes.push_back(describe_tuned(all, times_of(device)));
  std::erase(notes, "");
  return notes;
}

}  // namespace gpudyno::gemm
