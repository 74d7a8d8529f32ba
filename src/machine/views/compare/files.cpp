// A Comparison for programs: CSV and JSON.
#include "core/format.hpp"
#include "core/version.hpp"
#include "machine/views/compare/tables.hpp"
#include "machine/views/compare/views.hpp"
#include "result/codec.hpp"
#include "view/csv.hpp"

namespace gpudyno {
namespace {

/// Calls see(baseline, device, case, contrast) for each pair that has an outcome.
void each_pair(const Comparison& comparison, const auto& see) {
  for (const Panel& panel : comparison.panels) {
    for (std::size_t column = 1; column < panel.devices.size(); ++column) {
      for (const ComparedCase& one : panel.cases) {
        if (one.contrasts[column].outcome == Change::none) continue;
        see(*panel.devices.front().device, panel.devices[column], *one.model,
            one.contrasts[column]);
      }
    }
  }
}

}  // namespace

std::string comparison_to_csv(const Comparison& comparison) {
  std::string text =
      "file,host,device,device_name,baseline_host,baseline_device,benchmark,variant,params,metric,"
      "baseline,value,ratio,ratio_low,ratio_high,outcome,work_differed,regression\n";
  each_pair(comparison, [&](const DeviceRecord& base, const ComparedDevice& compared,
                            const Measurement& model, const Contrast& contrast) {
    const DeviceRecord* device = compared.device;
    const std::optional<Estimate>& ratio = contrast.ratio;
    text += joined(
        {csv_text(comparison.files[compared.source]),
         device != nullptr ? joined({csv_text(device->host), csv_text(device->spec.id),
                                     csv_text(device->spec.name)},
                                    ",")
                           : ",,",
         csv_text(base.host), csv_text(base.spec.id), csv_text(model.subject.benchmark),
         csv_text(model.subject.variant), csv_params(model.subject.params), name_of(model.metric),
         formatted("{:.6g}", model.figure()),
         ratio ? formatted("{:.6g},{:.5g},{:.5g},{:.5g}", contrast.measured->figure(),
                           ratio->median, ratio->low, ratio->high)
               : ",,,",
         name_of(contrast.outcome),
         formatted("{},{}\n", contrast.other_case || contrast.other_work, contrast.regression)},
        ",");
  });
  return text;
}

std::string comparison_to_json(const Comparison& comparison) {
  Json document{{"schema", result_schema},
                {"version", version()},
                {"command", "compare"},
                {"verdict", name_of(comparison.verdict)},
                {"files", comparison.files}};
  if (comparison.fail_below) document["fail_below"] = *comparison.fail_below;
  Json& pairs = document["comparisons"] = Json::array();
  each_pair(comparison, [&](const DeviceRecord& base, const ComparedDevice& compared,
                            const Measurement& model, const Contrast& contrast) {
    Json& pair = pairs.emplace_back(encode(model.subject));
    pair["metric"] = name_of(model.metric);
    pair["baseline"] = {{"host", base.host}, {"device", base.spec.id}, {"value", model.figure()}};
    pair["file"] = comparison.files[compared.source];
    if (compared.device != nullptr) {
      pair["host"] = compared.device->host;
      pair["device"] = compared.device->spec.id;
    }
    if (const std::optional<Estimate>& ratio = contrast.ratio) {
      pair["value"] = contrast.measured->figure();
      pair["ratio"] = {{"median", ratio->median}, {"low", ratio->low}, {"high", ratio->high}};
    }
    pair["outcome"] = name_of(contrast.outcome);
    pair["work_differed"] = contrast.other_case || contrast.other_work;
    pair["regression"] = contrast.regression;
  });
  return dump(document, 2) + "\n";
}

}  // namespace gpudyno
