#include <cmath>

#include <nlohmann/json.hpp>

#include "core/version.hpp"
#include "machine/offload/views.hpp"

namespace gpudyno::offload {
namespace {

using Document = nlohmann::ordered_json;

void put_known(Document& object, const char* key, std::optional<double> value) {
  if (value) object[key] = *value;
}

Document job_document(const OffloadJob& job) {
  Document object{{"type", job.type},   {"operations", job.operations},  {"up", job.up},
                  {"down", job.down},   {"touched", job.touched},        {"growth", job.growth},
                  {"reuse", job.reuse}, {"host_memory", job.host_memory}};
  put_known(object, "cpu_seconds", job.cpu_seconds);
  put_known(object, "share", job.share);
  return object;
}

Document forecast_document(const Answer& answer, const Forecast& one) {
  const OffloadJob& job = answer.job;
  const Spec& spec = one.device->spec;
  Document object{{"host", one.device->host}, {"device", spec.id}, {"name", spec.name}};
  if (!one.timing) {
    object["reason"] = one.obstacle;
    return object;
  }
  const Timing& timing = *one.timing;
  object["seconds"] = timing.total();
  object["steps"] = {{"overhead", timing.overhead},
                     {"upload", timing.upload},
                     {"kernel", timing.kernel},
                     {"download", timing.download}};
  if (!timing.bound_by.empty()) object["bound_by"] = timing.bound_by;
  if (one.speed_up) object["worth_it"] = *one.speed_up > 1;
  put_known(object, "speed_up", one.speed_up);
  put_known(object, "program_speed_up", one.program_speed_up);
  put_known(object, "break_even_scale", one.break_even_scale);
  if (one.break_even_scale && job.gemm_size && job.gemm_size->is_square()) {
    object["break_even_order"] = std::ceil(job.gemm_size->m * std::sqrt(*one.break_even_scale));
  }
  put_known(object, "break_even_reuse", one.break_even_reuse);
  if (!spec.is_cpu()) return object;
  for (const auto& [name, threads, speed_up, serial_share] : answer.scaling.at(one.device->host)) {
    object["scaling"].push_back({{"job", name},
                                 {"threads", threads},
                                 {"speed_up", speed_up},
                                 {"serial_share", serial_share}});
  }
  return object;
}

}  // namespace

std::string answer_to_json(const Answer& answer) {
  Document document{{"schema", result_schema},
                    {"version", version()},
                    {"command", "offload"},
                    {"job", job_document(answer.job)}};
  if (answer.job.share) put_known(document, "program_bound", amdahl_bound(*answer.job.share));
  Document& forecasts = document["forecasts"] = Document::array();
  for (const Forecast& one : answer.forecasts) forecasts.push_back(forecast_document(answer, one));
  return document.dump(2) + "\n";
}

}  // namespace gpudyno::offload
