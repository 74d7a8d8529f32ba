#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/gemm/speed_ups.hpp"
#include "machine/offload/views.hpp"
#include "view/table.hpp"

namespace gpudyno::offload {
namespace {

std::string times(double factor) { return format_number(factor) + "×"; }

std::string place_of(const Answer& answer, const Forecast& one) {
  const bool one_host = std::ranges::all_of(answer.forecasts, [&](const Forecast& other) {
    return other.device->host == one.device->host;
  });
  return (one_host ? "" : one.device->host + " ") + one.device->spec.id;
}

std::string describe_job(const OffloadJob& job) {
  return formatted("{}{} in {}, {} touched{}; {} up and {} down, from {} memory.",
                   job.gemm_size ? formatted("A GEMM of size {}: ", to_string(*job.gemm_size)) : "",
                   format_si(job.operations, job.type == "i32" ? "OP" : "FLOP"), job.type,
                   format_si(job.touched, "B"),
                   job.reuse > 1 ? formatted(", {} times over", job.reuse) : "",
                   format_si(job.up, "B"), format_si(job.down, "B"), job.host_memory);
}

std::string render_times(const Answer& answer, const Style& style) {
  std::vector<Row> rows(1);
  for (const char* title :
       {"device", "time", "upload", "kernel", "download", "bound by", "speed-up"}) {
    rows.front().push_back({title, Tone::faint});
  }
  if (answer.job.share) rows.front().push_back({"program", Tone::faint});
  for (const Forecast& one : answer.forecasts) {
    Row& row = rows.emplace_back(Row{{place_of(answer, one)}});
    if (!one.timing) {
      row.push_back({"N/A", Tone::faint});
      continue;
    }
    const Timing& timing = *one.timing;
    row.push_back({format_seconds(timing.total()), Tone::strong});
    for (const double seconds : {timing.upload, timing.kernel, timing.download}) {
      row.push_back({seconds > 0 ? format_seconds(seconds) : ""});
    }
    row.push_back({timing.bound_by.empty() ? "(your time)" : timing.bound_by});
    for (const std::optional<double> gain : {one.speed_up, one.program_speed_up}) {
      if (gain) row.push_back({times(*gain), *gain > 1 ? Tone::good : Tone::warning});
    }
  }
  return render_table(rows, "lrrrrlrr", style);
}

std::string describe_size(const OffloadJob& job, double scale) {
  if (job.gemm_size && job.gemm_size->is_square()) {
    return formatted("size {:.0f}", std::ceil(job.gemm_size->m * std::sqrt(scale)));
  }
  const double moved = (job.up + job.down) * scale;
  if (moved == 0) return times(scale) + " this size";
  return formatted("{} moved ({} this size)", format_si(moved, "B"), times(scale));
}

std::string describe_break_evens(const OffloadJob& job, const Forecast& gpu) {
  std::string text = "No size that it can hold makes it win.";
  if (gpu.break_even_scale > 0) {
    text = formatted("It wins from {} up.", describe_size(job, *gpu.break_even_scale));
  } else if (gpu.break_even_scale) {
    text = "It wins at any size.";
  } else if (gpu.speed_up > 1) {
    text = "It would lose at the largest size that it can hold.";
  }
  if (!gpu.break_even_reuse)
    return text + " Keeping the data there does not help: its kernel is the slower.";
  if (gpu.break_even_reuse == 1) return text + " At this size one pass pays for the transfers.";
  return text + formatted(" At this size it wins if the data stays there for {:.0f} passes.",
                          *gpu.break_even_reuse);
}

std::string describe_program(double share, double speed_up) {
  const std::optional<double> bound = amdahl_bound(share);
  return formatted(
      "The job is {} of the program, which would run {} as fast{}.", format_share(share),
      times(speed_up),
      bound ? formatted("; no device could make that more than {}", times(*bound)) : "");
}

std::string describe_rates(const OffloadJob& job, const Forecast& one) {
  const DeviceRates& rates = one.rates;
  std::vector<std::string> parts;
  const auto add = [&](const RateCurve& curve, double work, const char* unit) {
    if (work <= 0 || curve.rates.empty()) return;
    parts.push_back(formatted("{} ({})", format_si(curve.rate_at(work), unit), curve.source));
  };
  add(rates.arithmetic, job.operations, job.type == "i32" ? "OP/s" : "FLOP/s");
  add(rates.memory, job.touched, "B/s");
  add(rates.up, job.up, "B/s");
  add(rates.down, job.down, "B/s");
  if (rates.overhead_seconds)
    parts.push_back(format_seconds(*rates.overhead_seconds) + " of overhead (offload.add)");
  const bool unknown = !rates.overhead_seconds && !one.device->spec.is_cpu();
  return formatted(
      "From {}.{}", joined(parts, ", "),
      unknown
          ? " The result lacks offload.add, so overhead is left out and small jobs look too good."
          : "");
}

std::string describe_spoiled(const std::vector<const Measurement*>& spoiled) {
  const Measurement& first = *spoiled.front();
  return formatted(
      "Warning: the result has {} of this device ({}: {}). Do not rely on it before 'gpudyno "
      "run' passes.",
      count_of(spoiled.size(), "wrong or failed measurement"), to_string(first.subject),
      first.reason);
}

std::string render_device(const Answer& answer, const Forecast& one, const Style& style) {
  const OffloadJob& job = answer.job;
  const Spec& spec = one.device->spec;
  std::string text =
      "\n" + style.paint(place_of(answer, one) + "  " + spec.name, Tone::strong) + "\n";
  if (!one.spoiled.empty()) text += style.wrap(describe_spoiled(one.spoiled), 2, Tone::bad);
  if (!one.timing)
    return text + style.wrap(formatted("No forecast: {}.", one.obstacle), 2, Tone::warning);
  if (one.speed_up) {
    const bool wins = *one.speed_up > 1;
    text += style.wrap(
        wins ? formatted("Worth it: {} as fast as the CPU.", times(*one.speed_up))
             : formatted("Not worth it: the CPU is {} as fast.", times(1 / *one.speed_up)),
        2, wins ? Tone::good : Tone::warning);
    // Forecasts are held to within a fifth of measured times.
    if (*one.speed_up > 0.8 && *one.speed_up < 1.25)
      text += style.wrap("That is closer than a forecast can tell: time both.", 2, Tone::warning);
    text += style.wrap(describe_break_evens(job, one), 2);
  }
  if (one.program_speed_up)
    text += style.wrap(describe_program(job.share.value(), *one.program_speed_up), 2);
  if (spec.is_cpu()) {
    const std::string scaling = describe_scaling(answer.scaling.at(one.device->host));
    text += scaling.empty()
                ? style.wrap("'gpudyno run offload.threads' measures how it scales with threads.",
                             2, Tone::faint)
                : style.wrap(scaling, 2);
  }
  if (one.timing->bound_by.empty()) return text;
  if (spec.is_cpu() && job.operations > 0 && !one.rates.arithmetic.library.empty()) {
    text += style.wrap(gemm::describe_blas(spec, one.rates.arithmetic.library), 2, Tone::faint);
  }
  return text + style.wrap(describe_rates(job, one), 2, Tone::faint);
}

std::string render_caveats(const Answer& answer, const Style& style) {
  const OffloadJob& job = answer.job;
  std::vector<std::string> lines;
  if (!answer.conclusive()) {
    lines.emplace_back(
        "That needs figures of both a GPU and its CPU. 'gpudyno --json FILE' saves the usual "
        "ones, and 'gpudyno run NAME --json FILE' any other; --from may be repeated.");
    if (const std::optional<double> bound = job.share ? amdahl_bound(*job.share) : std::nullopt) {
      lines.push_back(
          formatted("No device could make the program more than {} as fast.", times(*bound)));
    }
  } else if (!job.gemm_size) {
    lines.emplace_back("This is for tuned code, which reaches those rates.");
    if (!job.cpu_seconds) lines.emplace_back("--cpu-time puts in what yours takes.");
    if (!job.plain_fma && job.operations > 0 && job.type != "f32" && job.type != "i32")
      lines.emplace_back("--like fma leaves tensor cores out.");
  }
  return lines.empty() ? "" : "\n" + style.wrap(joined(lines, " "), 0);
}

}  // namespace

std::string render_answer(const Answer& answer, const Style& style) {
  std::string text = style.wrap(describe_job(answer.job), 0) + "\n" + render_times(answer, style);
  for (const Forecast& one : answer.forecasts) text += render_device(answer, one, style);
  return text + render_caveats(answer, style);
}

}  // namespace gpudyno::offload
