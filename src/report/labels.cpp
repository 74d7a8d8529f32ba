#include "report/labels.hpp"

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "result/product_shape.hpp"

namespace gpudyno {

std::string format_param(const std::string& name, const Value& value) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  return name == "bytes" && whole != nullptr && *whole >= 0 ? format_bytes(*whole)
                                                            : to_string(value);
}

std::string describe_case(const Subject& subject) {
  std::vector<std::string> parts;
  if (!subject.variant.empty()) parts.push_back(subject.variant);
  const auto shape = subject.group() == "gemm" ? gemm::Shape::of(subject.params) : std::nullopt;
  if (shape) parts.push_back("size " + to_string(*shape));
  for (const auto& [name, value] : subject.params) {
    if (shape && shape->params().contains(name)) continue;
    const std::string text = format_param(name, value);
    if (name == "bytes" || name == "type") {
      parts.push_back(text);
    } else if (name == "ranks" || name == "cards" || name == "threads") {
      parts.push_back(
          formatted("{} {}", text, text == "1" ? name.substr(0, name.size() - 1) : name));
    } else {
      parts.push_back(formatted("{} {}", name, text));
    }
  }
  return joined(parts, ", ");
}

std::string operation_unit(const Subject& subject) {
  const bool other = subject.text("type").starts_with('i') || subject.group() == "atomics" ||
                     subject.benchmark == "warp.exchange" || subject.benchmark == "registers.issue";
  return other ? "OP/s" : "FLOP/s";
}

std::string format_figure(const Measurement& measurement, double value) {
  if (measurement.metric == Metric::latency) return format_seconds(value);
  if (measurement.metric == Metric::bandwidth) return format_bandwidth(value);
  return format_si(value, operation_unit(measurement.subject));
}

std::string describe_status(Status status) {
  if (status == Status::wrong) return "WRONG";
  return status == Status::failed ? "FAILED" : "N/A";
}

std::string describe_link(Link link) {
  return formatted("PCIe {}.0 x{}", link.generation, link.width);
}

std::string describe_units(const Spec& spec) {
  if (spec.is_cpu()) return count_of(spec.units, "core") + ", " + count_of(spec.threads, "thread");
  return count_of(spec.units, spec.is_cuda() ? "multiprocessor" : "compute unit");
}

}  // namespace gpudyno
