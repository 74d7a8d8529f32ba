// The JSON layout of every stored type, written once for reading and writing. A visitor is called
// with each key and member. `required` keys are always written and must be read; the others are
// left out when empty. `nested` puts further fields under a key of their own.
#pragma once

#include "result/result.hpp"

namespace gpudyno {

void fields(auto& visit, Link& link) {
  visit.required("generation", link.generation);
  visit.required("width", link.width);
}

void fields(auto& visit, ByType& figures) {
  visit("f32", figures.f32);
  visit("f64", figures.f64);
  visit("f16", figures.f16);
  visit("i32", figures.i32);
}

void fields(auto& visit, Rated& rated) {
  visit("memory", rated.memory);
  visit("link", rated.link);
  fields(visit, rated.operations);
}

void fields(auto& visit, Spec& spec) {
  visit.required("id", spec.id);
  visit("uuid", spec.uuid);
  visit("name", spec.name);
  visit("pci_address", spec.pci_address);
  visit("serial", spec.serial);
  visit.nested("spec", [&](auto& inner) {
    inner("architecture", spec.architecture);
    inner("driver", spec.driver);
    inner("card", spec.gpu);
    inner("integrated", spec.integrated);
    inner("units", spec.sms);
    inner("threads", spec.threads);
    inner("clock_hz", spec.clock_hz);
    inner("clock_measured", spec.clock_measured);
    inner("operations_per_clock", spec.operations_per_clock);
    inner("memory_bytes", spec.memory_bytes);
    inner("largest_buffer_bytes", spec.largest_buffer_bytes);
    inner("memory_clock_hz", spec.memory_clock_hz);
    inner("memory_bus_bits", spec.memory_bus_bits);
    inner("last_cache_bytes", spec.last_cache_bytes);
    inner("cache_bytes", spec.cache_bytes);
    inner("ecc", spec.ecc);
    inner("link", spec.link);
    inner("watchdog", spec.watchdog);
    inner("rated", spec.rated);
    inner("module", spec.module);
    inner("vbios", spec.vbios);
    inner("firmware", spec.firmware);
  });
}

void fields(auto& visit, Problem& problem) {
  visit.required("code", problem.code);
  visit("message", problem.message);
  visit("advice", problem.advice);
  visit("pci_address", problem.pci_address);
}

void fields(auto& visit, Hop& hop) {
  visit("device", hop.device);
  visit("port", hop.port);
  visit.required("link", hop.link);
  visit.required("device_best", hop.device_best);
  visit.required("port_best", hop.port_best);
}

void fields(auto& visit, Xid& xid) {
  visit.required("code", xid.code);
  visit("seconds_before", xid.seconds_before);
}

void fields(auto& visit, GpuRecords& records) {
  visit("xids", records.xids);
  visit("kernel_log_read", records.kernel_log_read);
  visit("recovery_action", records.recovery_action);
  visit("ecc_off", records.ecc_off);
  visit("corrected_errors", records.corrected_errors);
  visit("lifetime_corrected_errors", records.lifetime_corrected_errors);
  visit("lifetime_uncorrected_errors", records.lifetime_uncorrected_errors);
  visit("sram_threshold_exceeded", records.sram_threshold_exceeded);
  visit("banks_without_spare", records.banks_without_spare);
  visit("repair_pending", records.repair_pending);
  visit("idle_link_width", records.idle_link_width);
  visit("nvlink_bandwidth", records.nvlink_bandwidth);
  visit("nvlink_errors", records.nvlink_errors);
  visit("nvlink_recoveries", records.nvlink_recoveries);
  visit("fabric_ready", records.fabric_ready);
  visit("fabric_degraded", records.fabric_degraded);
  visit("celsius", records.celsius);
  visit("memory_celsius", records.memory_celsius);
  visit("memory_limit_celsius", records.memory_limit_celsius);
  visit("slowed_by", records.slowed_by);
  visit("slowed_seconds", records.slowed_seconds);
}

void fields(auto& visit, Sensors& sensors) {
  visit("load_seconds", sensors.load_seconds);
  visit("highest_clock_hz", sensors.highest_clock_hz);
  visit("lowest_clock_hz", sensors.lowest_clock_hz);
  visit("capped_clock_hz", sensors.capped_clock_hz);
  visit("highest_memory_clock_hz", sensors.highest_memory_clock_hz);
  visit("highest_watts", sensors.highest_watts);
  visit("highest_celsius", sensors.highest_celsius);
  visit("slowed_seconds", sensors.slowed_seconds);
  visit("power_limit_watts", sensors.power_limit_watts);
  visit("default_power_limit_watts", sensors.default_power_limit_watts);
  visit("link", sensors.link);
  visit("card_generation", sensors.gpu_generation);
  visit("hops", sensors.hops);
  visit("nvlinks_up", sensors.nvlinks_up);
  visit("lost", sensors.lost);
  visit("reset_required", sensors.reset_required);
  visit("earlier_uncorrected_errors", sensors.earlier_uncorrected_errors);
  visit("new_corrected_errors", sensors.new_corrected_errors);
  visit("new_uncorrected_errors", sensors.new_uncorrected_errors);
  visit("new_replays", sensors.new_replays);
  visit("remap_pending", sensors.remap_pending);
  visit("remap_failed", sensors.remap_failed);
  visit("other_processes", sensors.other_processes);
  visit("busy_before", sensors.busy_before);
  visit("mig", sensors.mig);
  visit("mps", sensors.mps);
  visit("records", sensors.records);
}

void fields(auto& visit, DeviceRecord& device) {
  visit.required("host", device.host);
  fields(visit, device.spec);
  visit("problems", device.problems);
  visit("sensors", device.sensors);
  visit("verdict", device.verdict);
  visit("passive", device.passive);
}

void fields(auto& visit, HostTopology& topology) {
  visit("packages", topology.packages);
  visit("numa_nodes", topology.numa_nodes);
  visit("cores", topology.cores);
  visit("threads", topology.threads);
  visit("allowed_threads", topology.allowed_threads);
  visit("quota_cores", topology.quota_cores);
}

void fields(auto& visit, Criteria& criteria) {
  visit("cards", criteria.gpus);
  visit("hosts", criteria.hosts);
  visit("accepted", criteria.accepted);
}

void fields(auto& visit, BlamedGpu& gpu) {
  visit("device", gpu.device);
  visit("serial", gpu.serial);
  visit("pci_address", gpu.pci_address);
}

void fields(auto& visit, Host& host) {
  visit.required("name", host.name);
  visit("topology", host.topology);
  visit("versions", host.versions);
  visit("problems", host.problems);
  visit("laptop", host.laptop);
  visit("criteria", host.criteria);
  visit("verdict", host.verdict);
  visit("action", host.action);
  visit("cause", host.cause);
  visit("blamed", host.blamed);
}

void fields(auto& visit, Subject& subject) {
  visit.required("benchmark", subject.benchmark);
  visit.required("variant", subject.variant);
  visit.required("params", subject.params);
}

void fields(auto& visit, Estimate& estimate) {
  visit.required("median", estimate.median);
  visit.required("low", estimate.low);
  visit.required("high", estimate.high);
  visit.required("samples", estimate.samples);
}

void fields(auto& visit, Limit& limit) {
  visit.required("share", limit.share);
  visit.required("value", limit.value);
  visit.required("kind", limit.kind);
  visit("boost", limit.boost);
}

void fields(auto& visit, UlpError& error) {
  visit.required("max_ulp", error.max_ulp);
  visit.required("rms_ulp", error.rms_ulp);
}

void fields(auto& visit, Resources& resources) {
  visit("registers", resources.registers);
  visit("spill_bytes", resources.spill_bytes);
  visit("occupancy", resources.occupancy);
}

void fields(auto& visit, Measurement& measurement) {
  visit.required("host", measurement.host);
  visit.required("device", measurement.device);
  fields(visit, measurement.subject);
  visit.required("status", measurement.status);
  visit("reason", measurement.reason);
  visit("seconds", measurement.seconds);
  visit("bytes", measurement.bytes);
  visit("flops", measurement.flops);
  visit("moved_bytes", measurement.moved_bytes);
  visit("metric", measurement.metric);
  visit("limit", measurement.limit);
  visit("error", measurement.error);
  visit("resources", measurement.resources);
  visit("headline", measurement.headline);
  visit("joules", measurement.joules);
  visit("library", measurement.library);
  visit("attempts", measurement.attempts);
}

void fields(auto& visit, TrialRecord& record) {
  visit.required("trial", record.trial);
  visit("data", record.data);
  visit.required("passed", record.passed);
  visit("excuse", record.excuse);
}

void fields(auto& visit, Tuning& tuning) {
  visit.required("host", tuning.host);
  visit.required("device", tuning.device);
  visit.required("benchmark", tuning.benchmark);
  visit("size", tuning.size);
  visit("configurations", tuning.configurations);
  visit("resumed", tuning.resumed);
  visit("check", tuning.check);
  visit("weakness", tuning.weakness);
  visit("trials", tuning.trials);
  visit("outvoted", tuning.outvoted);
  visit("baseline", tuning.baseline);
  visit("winner", tuning.winner);
  visit("ties", tuning.ties);
  visit("gain", tuning.gain);
  visit("reference_seconds", tuning.reference_seconds);
  visit("memory_limit", tuning.memory_limit);
  visit("arithmetic_limit", tuning.arithmetic_limit);
  visit("tensor_limit", tuning.tensor_limit);
  visit("flags", tuning.flags);
  visit("rerun", tuning.rerun);
}

void fields(auto& visit, Note& note) {
  visit("host", note.host);
  visit("device", note.device);
  visit("group", note.group);
  visit.required("text", note.text);
}

void fields(auto& visit, Finding& finding) {
  visit("host", finding.host);
  visit("device", finding.device);
  visit.required("code", finding.code);
  visit.required("severity", finding.severity);
  visit("message", finding.message);
  visit("advice", finding.advice);
  visit("accepted", finding.accepted);
  visit("action", finding.action);
}

void fields(auto& visit, Reading& reading) {
  visit("clock_hz", reading.clock_hz);
  visit("watts", reading.watts);
  visit("celsius", reading.celsius);
  visit("slowed_by", reading.slowed_by);
}

void fields(auto& visit, TimelinePoint& point) {
  visit.required("seconds", point.seconds);
  visit("flops_per_second", point.flop_rate);
  fields(visit, point.reading);
}

void fields(auto& visit, Timeline& timeline) {
  visit.required("host", timeline.host);
  visit.required("device", timeline.device);
  visit("rounds", timeline.rounds);
  visit("memory_bytes", timeline.memory_bytes);
  visit("memory_passes", timeline.memory_passes);
  visit("points", timeline.points);
}

void fields(auto& visit, Result& result) {
  visit("version", result.version);
  visit("command", result.command);
  visit("started", result.started);
  visit("complete", result.complete);
  visit("verdict", result.verdict);
  visit("sweeps", result.series);
  visit.required("hosts", result.hosts);
  visit.required("devices", result.devices);
  visit.required("measurements", result.measurements);
  visit("tunings", result.tunings);
  visit("timelines", result.timelines);
  visit("criteria", result.criteria);
  visit("notes", result.notes);
  visit.required("findings", result.findings);
}

}  // namespace gpudyno
