#include "view/csv.hpp"

#include "core/format.hpp"
#include "result/names.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {
namespace {

std::string csv_row(const Measurement& one, const Spec& spec) {
  const auto rate = [&](std::uint64_t work, double (Measurement::*figure)() const) {
    return one.seconds && work > 0 ? formatted("{:.6g}", (one.*figure)()) : "";
  };
  const auto& [seconds, limit, error] = std::tie(one.seconds, one.limit, one.error);
  return joined(
      {csv_text(one.host), csv_text(one.device), csv_text(spec.name),
       csv_text(one.subject.benchmark), csv_text(one.subject.variant),
       csv_params(one.subject.params), name_of(one.status),
       seconds ? formatted("{:.6g},{:.6g},{:.6g},{}", seconds->median, seconds->low, seconds->high,
                           seconds->samples)
               : ",,,",
       formatted("{},{}", one.bytes, one.flops), rate(one.bytes, &Measurement::bandwidth),
       rate(one.flops, &Measurement::flop_rate),
       limit ? formatted("{:.4f},{:.6g},{}", limit->share, limit->value, name_of(limit->kind))
             : ",,",
       error ? formatted("{:.4g},{:.4g}", error->max_ulp, error->rms_ulp) : ",",
       csv_text(one.reason), one.joules ? formatted("{:.4g}", *one.joules) : "",
       one.resources ? formatted("{},{}", one.resources->registers, one.resources->spill_bytes)
                     : ","},
      ",");
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string field = printable(text);
  const std::size_t first = field.find_first_not_of(' ');
  if (first != std::string::npos && field.find_first_of("=+-@") == first) field.insert(0, "'");
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char character : field) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + "\"";
}

std::string csv_params(const Params& params) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : params) pairs.push_back(name + "=" + to_string(value));
  return csv_text(joined(pairs, " "));
}

void write_csv(const Result& result, const WriteText& write) {
  write(
      "host,device,device_name,benchmark,variant,params,status,seconds,seconds_low,seconds_high,"
      "samples,bytes,flops,bytes_per_second,flops_per_second,limit_share,limit,limit_kind,max_ulp,"
      "rms_ulp,reason,joules,registers,spill_bytes\n");
  const auto by_device = measurements_by_device(result);
  for (std::size_t i = 0; i < by_device.size(); ++i) {
    for (const Measurement* one : by_device[i]) write(csv_row(*one, result.devices[i].spec) + "\n");
  }
}

}  // namespace gpudyno
