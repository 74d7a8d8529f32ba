#include "machine/views/labels.hpp"

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"

namespace gpudyno {

std::string format_param(const std::string& name, const Value& value) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  return name == "bytes" && whole != nullptr && *whole >= 0 ? format_bytes(*whole)
                                                            : to_string(value);
}

std::string describe_case(const Subject& subject) {
  std::vector<std::string> parts;
  if (!subject.variant.empty()) parts.push_back(subject.variant);
  Params params = subject.params;
  if (const auto take_size = description_of(subject).take_size) parts.push_back(take_size(params));
  std::erase(parts, "");
  for (const auto& [name, value] : params) {
    const std::string text = format_param(name, value);
    if (name == "bytes" || name == "type") {
      parts.push_back(text);
    } else if (name == "cards") {
      parts.push_back(formatted("{} GPU{}", text, text == "1" ? "" : "s"));
    } else if (name == "ranks" || name == "threads") {
      parts.push_back(
          formatted("{} {}", text, text == "1" ? name.substr(0, name.size() - 1) : name));
    } else {
      parts.push_back(formatted("{} {}", name, text));
    }
  }
  return joined(parts, ", ");
}

std::string operation_unit(const Measurement& one) {
  const bool whole = one.subject.text("type").starts_with('i');
  return whole || !traits_of(one).floating_point ? "OP/s" : "FLOP/s";
}

std::string format_figure(const Measurement& measurement, double value) {
  if (measurement.metric == Metric::latency) return format_seconds(value);
  if (measurement.metric == Metric::bandwidth) return format_bandwidth(value);
  return format_si(value, operation_unit(measurement));
}

std::string describe_link(Link link) {
  return formatted("PCIe {}.0 x{}", link.generation, link.width);
}

std::string describe_sms(const Spec& spec) {
  if (spec.is_cpu()) return count_of(spec.sms, "core") + ", " + count_of(spec.threads, "thread");
  return count_of(spec.sms, spec.is_cuda() ? "SM" : "compute unit");
}

}  // namespace gpudyno
