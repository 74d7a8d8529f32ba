// The JSON of what passes between parent and workers, and of the cache and the journal.
#pragma once

#include "result/codec.hpp"
#include "tune/compile/build.hpp"
#include "tune/trial/trial.hpp"

namespace gpudyno::tune {

void fields(auto& visit, ProblemFile& file) {
  visit("path", file.path);
  visit("text", file.text);
  visit("sizes", file.sizes);
}

void fields(auto& visit, Recipe& recipe) {
  visit("source", recipe.source);
  visit("text", recipe.text);
  visit("flags", recipe.flags);
  visit("include_folders", recipe.include_folders);
  visit("macros", recipe.macros);
  visit("kernels", recipe.kernels);
  visit("symbols", recipe.symbols);
  visit("files", recipe.files);
  visit("for_host", recipe.for_host);
}

void fields(auto& visit, CompiledKernel& kernel) {
  visit("name", kernel.name);
  visit("parameters", kernel.parameters);
  visit("resources", kernel.resources);
  visit("shared_memory", kernel.shared_memory);
  visit("tensor_type", kernel.tensor_type);
}

void fields(auto& visit, Build& build) {
  visit("error", build.error);
  visit("flags_refused", build.flags_refused);
  visit("kernels", build.kernels);
  visit("symbols", build.symbols);
  visit("seconds", build.seconds);
  visit("file", build.file);
  visit("compiler", build.compiler);
}

void fields(auto& visit, CoarseRounding& rounding) {
  visit("share", rounding.share);
  visit("terms", rounding.terms);
}

void fields(auto& visit, Candidate& candidate) {
  visit("rounding", candidate.rounding);
  visit("seconds", candidate.seconds);
  visit("configuration", candidate.configuration);
  visit("build", candidate.build);
}

void fields(auto& visit, Trial& trial) {
  visit("kind", trial.kind);
  visit("pattern", trial.draw.pattern);
  visit("seed", trial.draw.seed);
  visit("redraw", trial.draw.redraw);
  visit("operand", trial.draw.operand);
  visit("sizes", trial.sizes);
}

void fields(auto& visit, Response& response) {
  visit("kind", response.kind);
  visit("detail", response.detail);
  visit("astray", response.astray);
}

void fields(auto& visit, Evaluation& outcome) {
  visit.required("configuration", outcome.configuration);
  visit.required("ending", outcome.ending);
  visit("reason", outcome.reason);
  visit("error", outcome.error);
  visit("seconds", outcome.seconds);
  visit("compile_seconds", outcome.compile_seconds);
  visit("resources", outcome.resources);
  visit("tensor_type", outcome.tensor_type);
  visit("dissent", outcome.dissent);
  visit("rounding", outcome.rounding);
  visit("misfit", outcome.misfit);
  visit("reference_seconds", outcome.reference_seconds);
}

void fields(auto& visit, TrialOrder& order) {
  visit("problem", order.problem);
  visit("device", order.device);
  visit("oracle", order.oracle);
  visit("candidates", order.candidates);
  visit("trial", order.trial);
  visit("host_reference", order.host_reference);
  visit("unwidened", order.unwidened);
  visit("final", order.final);
  visit("best_seconds", order.best_seconds);
  visit("deadline_seconds", order.deadline_seconds);
}

}  // namespace gpudyno::tune

namespace gpudyno {

// Compiled once, in messages.cpp.
extern template Json encode(const tune::Recipe&);
extern template Json encode(const tune::Build&);
extern template Json encode(const tune::Evaluation&);
extern template Json encode(const tune::Response&);
extern template Json encode(const tune::TrialOrder&);
extern template tune::Recipe decode(const Json&, const std::string&);
extern template tune::Build decode(const Json&, const std::string&);
extern template tune::Evaluation decode(const Json&, const std::string&);
extern template tune::Response decode(const Json&, const std::string&);
extern template tune::TrialOrder decode(const Json&, const std::string&);

}  // namespace gpudyno
