#include "machine/views/verdicts.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "core/format.hpp"
#include "core/text.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/views/figures.hpp"
#include "machine/views/labels.hpp"
#include "result/names.hpp"

namespace gpudyno {
namespace {

/// Findings that are shown as one.
struct Alike {
  const Finding* first = nullptr;
  std::vector<std::string> places;
  bool rest = false;
};

std::string list_places(std::vector<std::string> places, std::size_t most) {
  std::erase(places, "");
  const std::size_t count = places.size();
  places.resize(std::min(count, most));
  return joined(places, ", ") + (count > most ? formatted(" and {} more", count - most) : "");
}

FindingText text_of(const Alike& alike) {
  constexpr std::array tones{Tone::faint, Tone::warning, Tone::warning, Tone::bad};
  const Finding& first = *alike.first;
  const std::string severity = first.accepted ? "accepted" : name_of(first.severity);
  const Tone tone = tones.at(static_cast<std::size_t>(first.severity));
  if (alike.rest) {
    return {formatted("{}: {}, {} more", severity, first.code, alike.places.size()),
            list_places(alike.places, 50), "--json and --html give the evidence for more.", tone,
            first.code};
  }
  const std::string places = list_places(alike.places, 3);
  return {formatted("{}: {}{}", severity, places.empty() ? "" : places + " ", first.code),
          first.message, first.accepted ? "" : first.advice, tone, first.code};
}

}  // namespace

std::string describe_place(const Result& result, const std::string& host,
                           const std::string& device) {
  if (result.hosts.size() <= 1) return device;
  return device.empty() ? host : host + " " + device;
}

std::vector<FindingText> finding_texts(const Result& result, std::size_t most) {
  using Kind = std::pair<Severity, std::string_view>;
  std::map<Kind, std::map<std::string_view, std::size_t>> known;
  std::map<Kind, std::size_t> rests;
  std::vector<Alike> groups;
  for (const Finding& finding : result.findings) {
    const Kind kind{finding.severity, finding.code};
    std::map<std::string_view, std::size_t>& messages = known[kind];
    const bool rest = messages.size() >= most && !messages.contains(finding.message);
    const std::size_t place =
        rest ? rests.try_emplace(kind, groups.size()).first->second
             : messages.try_emplace(finding.message, groups.size()).first->second;
    if (place == groups.size()) groups.push_back({&finding, {}, rest});
    groups[place].places.push_back(describe_place(result, finding.host, finding.device));
  }
  std::vector<FindingText> texts;
  std::ranges::transform(groups, std::back_inserter(texts), text_of);
  return texts;
}

Cell verdict_cell(Verdict verdict) {
  constexpr std::array tones{Tone::good, Tone::bad, Tone::warning};
  return {name_of(verdict), tones.at(static_cast<std::size_t>(verdict))};
}

std::string verdict_remark(const Result& result) {
  if (!result.complete) return " (partial: the run was interrupted)";
  const auto warnings = std::ranges::count(result.findings, Severity::warning, &Finding::severity);
  if (result.verdict == Verdict::pass && warnings > 0) {
    return ", with " + count_of(warnings, "warning");
  }
  const bool read =
      std::ranges::any_of(result.devices, [](auto& one) { return one.passive.has_value(); });
  return result.measurements.empty() && !read ? " (nothing was measured)" : "";
}

std::vector<Row> verdict_rows(const Result& result, bool troubled_only) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<std::string>> codes;
  for (const Finding& finding : result.findings) {
    if (finding.severity == Severity::info) continue;
    std::vector<std::string>& own = codes[{finding.host, finding.device}];
    if (std::ranges::count(own, finding.code) == 0) own.push_back(finding.code);
  }
  std::vector<Row> rows;
  for (const DeviceRecord& device : result.devices) {
    const std::vector<std::string>& own = codes[{device.host, device.spec.id}];
    if (!device.verdict || (troubled_only && own.empty())) continue;
    rows.push_back({{describe_place(result, device.host, device.spec.id)},
                    {device.spec.name},
                    verdict_cell(*device.verdict),
                    {joined(own, ", "), Tone::faint}});
  }
  return rows;
}

std::vector<std::string> action_lines(const Result& result, std::size_t most) {
  std::vector<std::string> lines;
  for (const Host& host : result.hosts) {
    if (host.verdict != Verdict::fail) continue;
    std::vector<std::string> gpus;
    for (const auto& [device, serial, address] : host.blamed) {
      std::vector<std::string> words{device, address.empty() ? "" : "at " + address,
                                     serial.empty() ? "" : "(serial " + serial + ")"};
      std::erase(words, "");
      gpus.push_back(joined(words, " "));
    }
    lines.push_back(formatted(
        "Action{}: {}, for {}{}{}", result.hosts.size() > 1 ? " on " + host.name : "",
        name_of(host.action), host.cause, gpus.empty() ? "" : " of ", list_places(gpus, 4)));
  }
  if (lines.size() > most) {
    lines[most] = formatted("and {} more", lines.size() - most);
    lines.resize(most + 1);
  }
  return lines;
}

std::vector<Row> state_rows(const Result& result) {
  const auto text = [](const auto& value, const char* unit = "") {
    return Cell{value ? formatted("{}{}", *value, unit) : "?", value ? Tone::plain : Tone::faint};
  };
  std::vector<Row> rows;
  for (const DeviceRecord& gpu : result.devices) {
    if (!gpu.passive || !gpu.sensors) continue;
    const Sensors& seen = *gpu.sensors;
    const GpuRecords& kept = seen.records;
    rows.push_back({{describe_place(result, gpu.host, gpu.spec.id)},
                    {gpu.spec.pci_address},
                    {gpu.spec.serial},
                    text(kept.celsius, " °C"),
                    text(kept.memory_celsius, " °C"),
                    text(kept.idle_link_width),
                    text(seen.nvlinks_up),
                    text(kept.corrected_errors),
                    text(seen.earlier_uncorrected_errors)});
  }
  if (rows.empty()) return rows;
  Row& titles = *rows.emplace(rows.begin());
  for (const char* title : {"GPU", "PCI address", "serial", "core", "memory", "lanes", "NVLinks",
                            "corrected", "uncorrected"}) {
    titles.push_back({title, Tone::faint});
  }
  return rows;
}

bool is_fleet(const Result& result) { return result.hosts.size() > 1 && result.devices.size() > 8; }

std::vector<Row> fleet_rows(const Result& result) {
  // The best geometry differs from GPU to GPU, so a headline is known by its benchmark, its
  // type, and its variant only where that tells two headlines apart.
  std::map<std::string_view, std::map<std::string, Measurements>> models;
  const std::vector<Measurements> by_device = measurements_by_device(result);
  for (std::size_t i = 0; i < by_device.size(); ++i) {
    for (const Measurement* one : by_device[i]) {
      if (!one->headline || !one->seconds) continue;
      const Subject& subject = one->subject;
      const bool variants = traits_of(*one).headline_per_variant;
      const std::string detail = variants ? subject.variant : subject.text("type");
      models[result.devices[i].spec.name][subject.benchmark + " " + detail].push_back(one);
    }
  }
  std::vector<Row> rows(1);
  for (const char* title :
       {"model and benchmark", "devices", "slowest", "median", "fastest", "the slowest is"}) {
    rows.front().push_back({title, Tone::faint});
  }
  for (auto& [model, headlines] : models) {
    rows.push_back({{std::string(model), Tone::strong}});
    for (auto& [name, field] : headlines) {
      std::ranges::sort(field, {}, [](const Measurement* one) {
        return one->metric == Metric::latency ? -one->figure() : one->figure();
      });
      const auto figure = [](const Measurement* one) { return format_figure(*one, one->figure()); };
      rows.push_back(
          {{name},
           {std::to_string(field.size())},
           {figure(field.front())},
           {figure(field[field.size() / 2]), Tone::strong},
           {figure(field.back())},
           {describe_place(result, field.front()->host, field.front()->device), Tone::faint}});
    }
  }
  return rows;
}

std::string describe_fleet(const Result& result) {
  std::vector<std::string> counts;
  for (const Verdict verdict : {Verdict::pass, Verdict::fail, Verdict::inconclusive}) {
    const auto count =
        std::ranges::count(result.devices, std::optional(verdict), &DeviceRecord::verdict);
    if (count > 0) counts.push_back(formatted("{} {}", count, name_of(verdict)));
  }
  return formatted("{} and {}: {}", count_of(result.hosts.size(), "host"),
                   count_of(result.devices.size(), "device"), joined(counts, ", "));
}

}  // namespace gpudyno
