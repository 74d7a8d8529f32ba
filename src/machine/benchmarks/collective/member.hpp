// One GPU's part in a collective. Each has a worker of its own, which can be killed if it hangs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "result/result.hpp"
#include "worker/serve.hpp"

namespace gpudyno {

/// Each comes twice: without `team_id` to get ready, and with it to run.
struct MemberOrder {
  Spec gpu;
  std::string benchmark;
  std::uint64_t bytes = 0;  ///< Of each GPU's answer.
  int place = 0;
  int size = 0;
  std::vector<std::string> neighbours;  ///< The others' addresses, if all are on this host.
  std::vector<int> team_id;             ///< NCCL's, as bytes.
};

struct MemberReport {
  Status status = Status::ok;  ///< Skipped if NCCL is missing, or the GPU is full.
  std::string reason;
  bool died = false;            ///< Its worker crashed, or its rank fell silent.
  std::vector<int> team_id;     ///< From the first member, when it gets ready.
  std::optional<double> limit;  ///< Its NVLinks' rate, if they join it to all the others.
  std::string library;
  std::vector<double> seconds;
  GpuRecords records;  ///< After this load on its links.
};

void fields(auto& visit, MemberOrder& order) {
  visit("gpu", order.gpu);
  visit("benchmark", order.benchmark);
  visit("bytes", order.bytes);
  visit("place", order.place);
  visit("size", order.size);
  visit("neighbours", order.neighbours);
  visit("team_id", order.team_id);
}

void fields(auto& visit, MemberReport& report) {
  visit("status", report.status);
  visit("reason", report.reason);
  visit("died", report.died);
  visit("team_id", report.team_id);
  visit("limit", report.limit);
  visit("library", report.library);
  visit("seconds", report.seconds);
  visit("records", report.records);
}

/// The seconds after which a silent member counts as hung: in NCCL's start, and in a sample.
inline constexpr double join_deadline_seconds = 60;
inline constexpr double collective_deadline_seconds = 15;

/// Takes a MemberOrder and tells a "report". A null request only starts the worker.
Job collective_job();

}  // namespace gpudyno
