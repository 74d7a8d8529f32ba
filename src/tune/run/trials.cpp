#include "tune/run/trials.hpp"

#include "tune/messages.hpp"

namespace gpudyno::tune {
namespace {

Ending ending_of(const Fault& fault) {
  if (fault.kind == Fault::Kind::hang) return Ending::timeout;
  // The baseline is first launched as the oracle, where any Error ends the job.
  return fault.error == Error::Kind::unsupported ? Ending::constraints : Ending::runtime;
}

std::string_view advice_on_reference(const TuningProblem& problem) {
  if (problem.python)
    return ". If it needs its inputs just as inputs() makes them, say so in 'domains'";
  if (problem.has_host_reference()) return "";
  return ". It gets one thread per output element unless [check] has a block and a grid";
}

}  // namespace

std::vector<Evaluation> Trials::run(const TrialOrder& order) {
  while (true) {
    std::vector<Evaluation> outcomes;
    Json running;
    const std::optional<Fault> fault =
        supervisor_->run("trial", encode(order), [&](const Json& message) {
          if (message.contains("running")) running = message["running"];
          if (message.contains("outcome"))
            outcomes.push_back(decode<Evaluation>(message["outcome"]));
        });
    const bool used = std::exchange(worker_used_, !fault);
    if (!fault || outcomes.size() == order.candidates.size()) return outcomes;
    if (fault->kind == Fault::Kind::interrupt) return {};
    if (fault->error == Error::Kind::input) refuse_input(fault->cause);

    // On a CPU a kernel shares the worker's memory, so an earlier one may have laid the trap.
    const bool hung = fault->kind == Fault::Kind::hang;
    if (used && (!running.is_number() || (!order.device.gpu && !hung))) continue;
    if (running.is_string() && problem_->reference.empty()) running = order.oracle.configuration;
    if (running.is_number())
      return {{running.get<Configuration>(), ending_of(*fault), fault->cause}};
    if (running.is_string()) {
      refuse_input(formatted("{}: the reference {} does not run: {}{}", problem_->reference_origin,
                             problem_->reference, fault->cause, advice_on_reference(*problem_)));
    }
    throw Error(fault->error,
                formatted("the problem cannot be set up on {}: {}", order.device.id, fault->cause));
  }
}

std::vector<Response> Trials::examine(TrialOrder order) {
  std::vector<Response> responses;
  std::vector<Candidate>& waiting = order.candidates;
  while (!waiting.empty()) {
    Json running;
    bool heard = false;
    const std::optional<Fault> fault =
        supervisor_->run("trial", encode(order), [&](const Json& message) {
          if (message.contains("running")) running = message["running"];
          if (!message.contains("response")) return;
          responses.push_back(decode<Response>(message["response"]));
          waiting.erase(waiting.begin());
          running = nullptr;
          heard = true;
        });
    const bool used = std::exchange(worker_used_, !fault) || heard;
    if (!fault || waiting.empty()) continue;
    const bool own = running == waiting.front().configuration;
    const bool hung = fault->kind == Fault::Kind::hang;
    if (fault->kind != Fault::Kind::interrupt && used &&
        (running.is_null() || (own && !order.device.gpu && !hung))) {
      continue;
    }
    if (own && fault->kind != Fault::Kind::interrupt) {
      responses.push_back({Response::Kind::broken, fault->cause});
      waiting.erase(waiting.begin());
      continue;
    }
    const char* const whose = problem_->reference.empty() ? "the baseline" : "the reference";
    const Response unfit{Response::Kind::unfit,
                         formatted("{} fails there: {}",
                                   running.is_null() ? "making the data" : whose, fault->cause),
                         true};
    responses.insert(responses.end(), waiting.size(), unfit);
    waiting.clear();
  }
  return responses;
}

}  // namespace gpudyno::tune
