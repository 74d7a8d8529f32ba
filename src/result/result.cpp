#include "result/result.hpp"

#include <array>
#include <ctime>
#include <utility>

#include "core/format.hpp"
#include "core/version.hpp"

namespace gpudyno {

std::optional<std::int64_t> Subject::integer(const std::string& param) const {
  const auto found = params.find(param);
  if (found == params.end() || !std::holds_alternative<std::int64_t>(found->second)) return {};
  return std::get<std::int64_t>(found->second);
}

std::string Subject::text(const std::string& param) const {
  const auto found = params.find(param);
  return found == params.end() ? "" : to_string(found->second);
}

double Measurement::bandwidth() const {
  return static_cast<double>(bytes) / seconds.value().median;
}

double Measurement::flop_rate() const {
  return static_cast<double>(flops) / seconds.value().median;
}

double Measurement::figure() const {
  if (metric == Metric::latency) return seconds.value().median;
  return metric == Metric::flops ? flop_rate() : bandwidth();
}

void Measurement::set_limit(double value, LimitKind kind) {
  limit = Limit{.share = figure() / value, .value = value, .kind = kind};
}

Result start_result(const std::string& command) {
  const std::time_t now = std::time(nullptr);
  std::tm utc = {};
  std::array<char, 32> stamp = {};
  std::strftime(stamp.data(), stamp.size(), "%FT%TZ", gmtime_r(&now, &utc));
  return {.version = version(), .command = command, .started = stamp.data()};
}

std::string to_string(const Value& value) {
  return std::visit([](const auto& held) { return formatted("{}", held); }, value);
}

std::string to_string(const Subject& subject) {
  std::string text = subject.benchmark;
  if (!subject.variant.empty()) text += " " + subject.variant;
  for (const auto& [name, value] : subject.params) text += " " + name + "=" + to_string(value);
  return text;
}

std::string describe_status(Status status) {
  if (status == Status::wrong) return "WRONG";
  return status == Status::failed ? "FAILED" : "N/A";
}

std::vector<Measurements> measurements_by_device(const Result& result) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> positions;
  for (std::size_t i = 0; i < result.devices.size(); ++i) {
    positions[{result.devices[i].host, result.devices[i].spec.id}] = i;
  }
  std::vector<Measurements> grouped(result.devices.size());
  for (const Measurement& measurement : result.measurements) {
    const auto found = positions.find({measurement.host, measurement.device});
    if (found != positions.end()) grouped[found->second].push_back(&measurement);
  }
  return grouped;
}

}  // namespace gpudyno
