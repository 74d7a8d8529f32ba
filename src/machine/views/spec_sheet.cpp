#include "machine/views/spec_sheet.hpp"

#include "core/format.hpp"
#include "core/units.hpp"
#include "machine/views/labels.hpp"
#include "view/table.hpp"

namespace gpudyno {
namespace {

std::string describe_caches(const Spec& spec) {
  std::vector<std::string> parts;
  parts.reserve(spec.cache_bytes.size());
  for (const std::uint64_t bytes : spec.cache_bytes) {
    parts.push_back(formatted("L{} {}", parts.size() + 1, format_bytes(bytes)));
  }
  if (spec.last_cache_bytes &&
      (parts.empty() || spec.last_cache_bytes != spec.cache_bytes.back())) {
    parts.push_back(format_bytes(*spec.last_cache_bytes) + " at the last level");
  }
  return joined(parts, ", ");
}

void add_rated_lines(SpecLines& lines, const Spec& spec) {
  const auto peak = [&](const char* type, std::optional<double> ByType::* member, bool always) {
    const std::optional<double>& rate = spec.rated.operations.*member;
    const std::optional<double>& per_clock = spec.operations_per_clock.*member;
    if (!rate && !always) return;
    std::string text = rate ? format_si(*rate, *type == 'i' ? "OP/s" : "FLOP/s") : "unknown";
    if (rate && per_clock && spec.clock_hz) {
      text += formatted(" = {} × {} operations per clock × {}", spec.sms, *per_clock,
                        format_si(*spec.clock_hz, "Hz"));
    }
    lines.emplace_back(formatted("Rated {}", type), text);
  };
  peak("f32", &ByType::f32, true);
  peak("f64", &ByType::f64, true);
  peak("f16", &ByType::f16, false);
  peak("i32", &ByType::i32, false);

  std::string memory = spec.rated.memory ? format_bandwidth(*spec.rated.memory) : "unknown";
  if (spec.rated.memory && spec.memory_clock_hz && spec.memory_bus_bits) {
    memory += formatted(" = 2 × {} × {} bits", format_si(*spec.memory_clock_hz, "Hz"),
                        *spec.memory_bus_bits);
  }
  lines.emplace_back("Rated memory", memory);
  if (spec.rated.link) {
    lines.emplace_back("Rated link", format_bandwidth(*spec.rated.link) + " each way");
  }
}

std::string describe_topology(const Host& host) {
  if (!host.topology) return "";
  const HostTopology& topology = *host.topology;
  return formatted(
      "Sockets {}, NUMA nodes {}, cores {}, threads {}, of which {} allowed{}", topology.packages,
      topology.numa_nodes, topology.cores, topology.threads, topology.allowed_threads.size(),
      topology.quota_cores ? formatted(", with a quota of {:g} {}", *topology.quota_cores,
                                       topology.quota_cores == 1 ? "core" : "cores")
                           : "");
}

}  // namespace

SpecLines spec_lines(const Spec& spec) {
  const auto either = [](std::optional<bool> flag, const char* yes, const char* no) {
    if (!flag) return "";
    return *flag ? yes : no;
  };
  SpecLines lines{
      {"Architecture", spec.architecture},
      {"SMs or cores", spec.sms > 0 ? describe_sms(spec) : ""},
      {"Clock", spec.clock_hz
                    ? format_si(*spec.clock_hz, "Hz") + (spec.clock_measured ? ", measured" : "")
                    : "unknown"},
      {"Memory", (spec.memory_bytes > 0 ? format_bytes(spec.memory_bytes) : "unknown") +
                     (spec.integrated && !spec.is_cpu() ? ", shared with the host" : "")},
      {"ECC", either(spec.ecc, "on", "off")},
      {"Cache", describe_caches(spec)},
      {"Link", spec.link ? describe_link(*spec.link) : either(spec.integrated, "", "unknown")},
      {"Watchdog", either(spec.watchdog, "on: the display driver ends long kernels", "off")},
      {"Driver", spec.driver},
      {"PCI address", spec.pci_address},
      {"UUID", spec.uuid},
      {"Serial", spec.serial},
      {"VBIOS", spec.vbios}};
  std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
  add_rated_lines(lines, spec);
  return lines;
}

std::string render_spec_sheet(const Result& result, const Style& style) {
  std::string text;
  for (const Host& host : result.hosts) {
    text += style.paint(host.name, Tone::strong) + "\n" + style.wrap(describe_topology(host), 2);
    for (const DeviceRecord& device : result.devices) {
      if (device.host != host.name) continue;
      std::vector<Row> rows;
      for (const auto& [label, value] : spec_lines(device.spec)) {
        rows.push_back({{label, Tone::faint}, {value}});
      }
      text += "\n" + style.paint(device.spec.id + "  " + device.spec.name, Tone::strong) + "\n";
      text += render_table(rows, "ll", style);
    }
    for (const Problem& problem : host.problems) {
      text += "\n" + style.wrap(problem.message + " " + problem.advice, 0);
    }
  }
  return text;
}

}  // namespace gpudyno
