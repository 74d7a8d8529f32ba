#include "tune/run/sanitizer.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/file_kind.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "tune/messages.hpp"
#include "tune/problem/expression/words.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno::tune {
namespace {

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Only one tool can attach to a process, and each passes itself on to children.
bool is_under_another_tool() {
  return !environment_value("CUDA_INJECTION64_PATH").empty() ||
         !environment_value("NV_COMPUTE_PROFILER_PERFWORKS_DIR").empty() ||
         !environment_value("NV_SANITIZER_INJECTION_PORT_BASE").empty();
}

}  // namespace

struct Sanitizer::CheckedWorker {
  std::filesystem::path log;
  Supervisor supervisor;
  std::optional<Fault> fault;

  CheckedWorker(std::filesystem::path log_file, std::vector<std::string> command)
      : log(std::move(log_file)), supervisor(std::move(command)) {}
  CheckedWorker(const CheckedWorker&) = delete;
  CheckedWorker& operator=(const CheckedWorker&) = delete;
  ~CheckedWorker() {
    supervisor.dismiss({});
    std::error_code never_written;
    std::filesystem::remove(log, never_written);
  }

  void run(const TrialOrder& order) {
    try {
      if (!fault) fault = supervisor.run("inspection", encode(order), [](const Json&) {});
    } catch (const Error& error) {
      fault = Fault{Fault::Kind::error, error.what()};
    }
  }
};

Sanitizer::Sanitizer(const Spec& device, std::filesystem::path folder, Language language)
    : device_(device),
      folder_(std::move(folder)),
      program_(find_cuda_program("compute-sanitizer")) {
  if (is_under_another_tool()) obstacle_ = "a profiler or a sanitizer is attached already";
  if (program_.empty()) obstacle_ = "compute-sanitizer is not installed";
  if (!device.is_cuda()) obstacle_ = "compute-sanitizer takes only CUDA kernels";
  if (language == Language::python) obstacle_ = "compute-sanitizer is not run on Python callables";
}

Sanitizer::~Sanitizer() = default;

void Sanitizer::get_ready(TrialKind tool, const ProblemFile& problem) {
  if (!obstacle_.empty() || ready_.contains(tool)) return;
  const std::filesystem::path log = folder_ / formatted("{}-{}.log", getpid(), ++started_);
  // It expands % in the name of its log.
  std::string log_name;
  for (const char one : log.string()) log_name.append(one == '%' ? 2 : 1, one);
  std::vector<std::string> command{program_, "--tool",           name_of(tool), "--log-file",
                                   log_name, "--show-backtrace", "no"};
  if (tool == TrialKind::memcheck) {
    // Without padding, a read past one buffer may land in the next.
    command.insert(command.end(),
                   {"--report-api-errors", "no", "--padding", "4096", "--print-limit", "1"});
  }
  ready_[tool] = std::async(std::launch::async, [=, order = TrialOrder{problem, device_}] {
    auto worker = std::make_unique<CheckedWorker>(log, command);
    worker->run(order);
    return worker;
  });
}

std::future<Response> Sanitizer::inspect(TrialOrder order) {
  const TrialKind tool = order.trial.value().kind;
  std::string obstacle = obstacle_;
  if (obstacle.empty() && tool == TrialKind::racecheck &&
      std::ranges::none_of(order.candidates.at(0).build.kernels, &CompiledKernel::shared_memory)) {
    obstacle = "it looks only at shared memory, and the kernel uses none";
  }
  if (!obstacle.empty()) {
    return std::async(std::launch::deferred,
                      [=] { return Response{Response::Kind::unfit, obstacle}; });
  }
  get_ready(tool, order.problem);
  return std::async(
      std::launch::async,
      [order = std::move(order), ready = std::move(ready_.extract(tool).mapped())]() mutable {
        const std::unique_ptr<CheckedWorker> worker = ready.get();
        worker->run(order);
        worker->supervisor.dismiss(std::chrono::seconds(20));
        std::ostringstream log;
        log << std::ifstream(worker->log).rdbuf();
        const std::string error = first_sanitizer_error(log.str());
        if (!error.empty()) return Response{Response::Kind::wrong, error};
        const bool clean =
            contains(log.view(), "SUMMARY: 0 errors") || contains(log.view(), "(0 errors");
        if (!worker->fault && clean) return Response();
        std::string cause = worker->fault ? worker->fault->cause : "its report is not understood";
        if (worker->fault && worker->fault->kind == Fault::Kind::hang)
          cause = "the launch takes too long";
        return Response{Response::Kind::unfit, "compute-sanitizer gave no verdict: " + cause};
      });
}

std::string first_sanitizer_error(const std::string& log) {
  constexpr std::size_t most_lines = 4;
  std::vector<std::string> report;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line) && report.size() < most_lines;) {
    const std::string_view text =
        trimmed(std::string_view(line).substr(std::min(line.size(), line.find_first_not_of('='))));
    const bool starts = text.starts_with("Invalid __") ||
                        lower_case(text).starts_with("error: race reported") ||
                        text.starts_with("Misaligned") || text.starts_with("Out-of-range");
    if (!report.empty() && (text.empty() || starts)) break;
    // Addresses differ from run to run.
    if (starts || (!report.empty() && text.find(" 0x") == std::string_view::npos) ||
        (!report.empty() && text.starts_with("at "))) {
      report.emplace_back(text);
    }
  }
  return joined(report, " ");
}

}  // namespace gpudyno::tune
