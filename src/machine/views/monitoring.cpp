#include "machine/views/monitoring.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>

#include "core/format.hpp"
#include "core/text.hpp"
#include "machine/views/labels.hpp"
#include "result/names.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {
namespace {

constexpr std::size_t brief_columns = 80;

/// In the order of their worth: what does not fit is left out.
std::vector<std::string> brief_words(const Result& result) {
  const auto worst = std::ranges::max_element(result.hosts, {}, &Host::action);
  if (worst == result.hosts.end() || worst->action == Action::none) {
    const auto gpus = std::ranges::count_if(result.devices, [](auto& one) { return one.spec.gpu; });
    std::vector<std::string> words{count_of(gpus, "GPU")};
    if (result.hosts.size() > 1) words.push_back("on " + count_of(result.hosts.size(), "host"));
    for (const Finding& finding : result.findings) {
      const std::string word = formatted("[{}]", finding.code);
      if (finding.severity != Severity::info && std::ranges::count(words, word) == 0) {
        words.push_back(word);
      }
    }
    return words;
  }
  std::vector<std::string> words{name_of(worst->action)};
  if (result.hosts.size() > 1) words.push_back(worst->name);
  std::string cause = worst->cause;
  if (cause.empty()) cause = result.complete ? "nothing-checked" : "interrupted";
  words.push_back(formatted("[{}]", cause));
  if (!worst->blamed.empty()) {
    const auto& [device, serial, address] = worst->blamed.front();
    words.insert(words.end(), {device, address, serial.empty() ? "" : "SN " + serial});
    if (worst->blamed.size() > 1) words.push_back(formatted("+{}", worst->blamed.size() - 1));
  }
  const auto others = std::ranges::count(result.hosts, worst->verdict, &Host::verdict) - 1;
  if (others > 0) words.push_back("+" + count_of(others, "host"));
  return words;
}

using MetricLabels = std::vector<std::pair<const char*, std::string>>;

/// Gauges. The samples of one name must stand together, and no two may have the same labels.
class MetricsText {
 public:
  explicit MetricsText(std::string command) : command_(std::move(command)) {}

  void add(const std::string& name, const char* help, const MetricLabels& labels,
           std::optional<double> value) {
    if (!value || !std::isfinite(*value)) return;
    // The command keeps the files of `health` and `run` apart in one folder.
    std::string key = label("command", command_);
    for (const auto& [label_name, text] : labels) key += "," + label(label_name, text);
    families_[name].help = help;
    families_[name].samples[key] = *value;
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [name, family] : families_) {
      all += formatted("# HELP gpudyno_{0} {1}\n# TYPE gpudyno_{0} gauge\n", name, family.help);
      for (const auto& [labels, value] : family.samples) {
        all += formatted("gpudyno_{}{{{}}} {}\n", name, labels, value);
      }
    }
    return all;
  }

 private:
  struct MetricFamily {
    std::string help;
    std::map<std::string, double> samples;
  };

  static std::string label(const char* name, const std::string& value) {
    std::string text = formatted("{}=\"", name);
    for (const char one : printable(value)) {
      if (one == '"' || one == '\\') text += '\\';
      text += one;
    }
    return text + '"';
  }

  std::string command_;
  std::map<std::string, MetricFamily> families_;
};

void add_host_metrics(MetricsText& metrics, const Host& host, std::optional<double> started) {
  for (const char* verdict : names(Verdict{})) {
    metrics.add("host_verdict", "1 for the host's verdict.",
                {{"host", host.name}, {"verdict", verdict}}, verdict == name_of(host.verdict));
  }
  for (const char* action : names(Action{})) {
    metrics.add("host_action", "1 for what is to be done about the host.",
                {{"host", host.name}, {"action", action}}, action == name_of(host.action));
  }
  metrics.add("last_check_timestamp_seconds", "When the command started.", {{"host", host.name}},
              started);
}

void add_gpu_metrics(MetricsText& metrics, const DeviceRecord& gpu) {
  const Spec& spec = gpu.spec;
  const MetricLabels place{{"host", gpu.host}, {"device", spec.id}};
  MetricLabels identity = place;
  identity.insert(identity.end(), {{"name", spec.name},
                                   {"uuid", spec.uuid},
                                   {"serial", spec.serial},
                                   {"pci_address", spec.pci_address}});
  metrics.add("gpu_info", "What the GPU is.", identity, 1);
  const auto add = [&](const char* name, const char* help, std::optional<double> value) {
    metrics.add(formatted("gpu_{}", name), help, place, value);
  };
  add("failed", "1 if the GPU has a fault.", gpu.verdict == Verdict::fail);
  if (!gpu.sensors) return;
  const Sensors& seen = *gpu.sensors;
  const GpuRecords& kept = seen.records;
  add("temperature_celsius", "The highest that was seen.",
      std::max(kept.celsius, seen.highest_celsius));
  add("memory_temperature_celsius", "The highest that was seen.", kept.memory_celsius);
  add("power_limit_watts", "The enforced limit.", seen.power_limit_watts);
  add("corrected_errors", "ECC errors since the driver loaded.", kept.corrected_errors);
  if (seen.earlier_uncorrected_errors) {
    add("uncorrected_errors", "ECC errors since the driver loaded.",
        *seen.earlier_uncorrected_errors + seen.new_uncorrected_errors.value_or(0));
  }
  add("lifetime_uncorrected_errors", "ECC errors over its life.", kept.lifetime_uncorrected_errors);
  add("banks_without_spare", "Banks of memory with no spare row.", kept.banks_without_spare);
  add("pcie_lanes", "The width of its link.", seen.link ? seen.link->width : kept.idle_link_width);
  add("nvlinks_up", "NVLinks that are up or asleep.", seen.nvlinks_up);
  add("nvlink_errors", "Replayed and bad packets since the driver loaded.", kept.nvlink_errors);
  add("nvlink_recoveries", "Since the driver loaded.", kept.nvlink_recoveries);
  for (const auto& [reason, seconds] : kept.slowed_seconds) {
    metrics.add("gpu_slowed_seconds", "For each reason, since the driver loaded.",
                {place[0], place[1], {"reason", reason}}, seconds);
  }
}

void add_measurement_metrics(MetricsText& metrics, const Measurement& one) {
  constexpr std::array units{"bytes_per_second", "operations_per_second", "seconds"};
  const MetricLabels labels{{"host", one.host},
                            {"device", one.device},
                            {"benchmark", one.subject.benchmark},
                            {"case", describe_case(one.subject)}};
  metrics.add(formatted("measured_{}", units.at(static_cast<std::size_t>(one.metric))),
              "A headline's figure.", labels, one.figure());
  if (!one.limit) return;
  metrics.add("measured_limit_ratio", "A headline's share of its limit.", labels, one.limit->share);
}

}  // namespace

std::string render_brief(const Result& result) {
  std::string line = name_of(result.verdict) + ":";
  for (const std::string& word : brief_words(result)) {
    if (!word.empty() && line.size() + word.size() < brief_columns) line += " " + printable(word);
  }
  return line + "\n";
}

std::string render_prometheus(const Result& result) {
  MetricsText metrics(result.command);
  std::tm time = {};
  std::optional<double> started;
  if (strptime(result.started.c_str(), "%FT%T", &time) != nullptr) started = timegm(&time);
  for (const Host& host : result.hosts) add_host_metrics(metrics, host, started);
  std::map<std::string, int> gpus;
  for (const DeviceRecord& device : result.devices) {
    if (!device.spec.gpu) continue;
    ++gpus[device.host];
    add_gpu_metrics(metrics, device);
  }
  for (const Host& host : result.hosts) {
    metrics.add("host_gpus", "The GPUs that were found.", {{"host", host.name}}, gpus[host.name]);
  }
  for (const Finding& one : result.findings) {
    metrics.add("finding", "1 for each finding.",
                {{"host", one.host},
                 {"device", one.device},
                 {"code", one.code},
                 {"severity", name_of(one.severity)}},
                1);
  }
  for (const Measurement& one : result.measurements) {
    if (one.headline && one.seconds) add_measurement_metrics(metrics, one);
  }
  return metrics.text();
}

}  // namespace gpudyno
