#include "tune/trial/callables.hpp"

#include <algorithm>
#include <bit>

#include "result/codec.hpp"

namespace gpudyno::tune {
namespace {

Json read_reply(const std::string& text) {
  Json reply = Json::parse(text);
  if (!reply.contains("raised")) return reply;
  const std::string message = reply["raised"];
  const std::string kind = reply.at("kind");
  if (kind == "input") throw Error(Error::Kind::input, message);
  if (kind == "unsupported") throw Error(Error::Kind::unsupported, message);
  if (kind == "failure") throw Error(Error::Kind::failure, message);
  throw Raised(message);
}

Json addresses_of(const std::vector<Span>& spans) {
  Json addresses = Json::array();
  for (const Span& span : spans) {
    addresses.push_back(span.bytes > 0 ? std::bit_cast<std::uintptr_t>(span.pointer()) : 0);
  }
  return addresses;
}

}  // namespace

// NOLINTNEXTLINE(readability-make-member-function-const): the interpreter changes
Json Callables::ask(const char* action, Json request) {
  request["action"] = action;
  return read_reply(interpreter_.ask(dump(request)));
}

Json Callables::request_for(const Bindings& sizes,
                            std::optional<Configuration> configuration) const {
  Json request{{"sizes", encode(problem_->size_params(sizes))}};
  if (!configuration) return request;
  request["digits"] = Json::array();
  for (std::size_t i = 1; i < problem_->space.parameters().size(); ++i) {
    request["digits"].push_back(problem_->space.digit(*configuration, i));
  }
  return request;
}

const std::vector<std::vector<std::uint64_t>>& Callables::shapes(const Bindings& bindings) {
  const Params sizes = problem_->size_params(bindings);
  if (!shapes_.contains(sizes)) {
    shapes_.emplace(sizes, decode<decltype(shapes_)::mapped_type>(
                               ask("shapes", request_for(bindings, {})).at("shapes")));
  }
  return shapes_.at(sizes);
}

void Callables::give(const Bindings& sizes, std::size_t operand, bool first, Span to) {
  Json request = request_for(sizes, {});
  request.update({{"operand", operand}, {"first", first}, {"address", addresses_of({to})[0]}});
  ask("give", request);
}

void Callables::bind(const Bindings& sizes, std::optional<Configuration> configuration,
                     const std::vector<Span>& arrays) {
  Json request = request_for(sizes, configuration);
  request["addresses"] = addresses_of(arrays);
  ask("bind", request);
}

void Callables::call() {  // NOLINT(readability-make-member-function-const): the interpreter changes
  const std::string reply = interpreter_.call();
  if (!reply.empty()) read_reply(reply);
}

ResultFault Callables::collect(const std::vector<Span>& outputs) {
  const Json reply = ask("collect", {{"addresses", addresses_of(outputs)}});
  return {reply.value("fault", ""), reply.value("misfit", false)};
}

void Callables::answer(const std::vector<Span>& answers) {
  ask("answer", {{"addresses", addresses_of(answers)}});
}

void Callables::delay_other_streams() { ask("delay_other_streams", Json::object()); }

void Callables::settle() { ask("settle", Json::object()); }

CompiledKernel Callables::launched() {
  const Json reply = ask("launched", Json::object());
  CompiledKernel kernel{.name = reply.value("name", "")};
  read_ptx(kernel, reply.value("ptx", ""));
  if (reply.contains("registers")) kernel.resources = {reply["registers"], reply.at("spill_bytes")};
  // A library's product of 16-bit matrices is taken to run on tensor cores.
  if (reply.value("library_in_16_bits", false) && problem_->flops) kernel.tensor_type = "f16";
  return kernel;
}

void Callables::make_inputs(const Bindings& sizes) { ask("make_inputs", request_for(sizes, {})); }

void Callables::warm_up(const Bindings& sizes, Configuration configuration) {
  ask("warm_up", request_for(sizes, configuration));
}

double call_deadline(const TuningProblem& problem, const Spec& device, double launch_deadline) {
  if (!problem.python || !device.gpu) return launch_deadline;
  return std::max(launch_deadline, problem.timeout_seconds ? 60.0 : 300.0);
}

}  // namespace gpudyno::tune
