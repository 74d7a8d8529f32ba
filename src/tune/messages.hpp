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
}

void fields(auto& visit, CompiledKernel& kernel) {
  visit("name", kernel.name);
  visit("parameters", kernel.parameters);
  visit("resources", kernel.resources);
}

void fields(auto& visit, Build& build) {
  visit("error", build.error);
  visit("flags_refused", build.flags_refused);
  visit("kernels", build.kernels);
  visit("symbols", build.symbols);
  visit("seconds", build.seconds);
  visit("file", build.file);
}

void fields(auto& visit, Candidate& candidate) {
  visit("configuration", candidate.configuration);
  visit("build", candidate.build);
}

void fields(auto& visit, Outcome& outcome) {
  visit.required("configuration", outcome.configuration);
  visit.required("ending", outcome.ending);
  visit("reason", outcome.reason);
  visit("error", outcome.error);
  visit("seconds", outcome.seconds);
  visit("compile_seconds", outcome.compile_seconds);
  visit("resources", outcome.resources);
  visit("weakness", outcome.weakness);
}

void fields(auto& visit, TrialOrder& order) {
  visit("problem", order.problem);
  visit("device", order.device);
  visit("oracle", order.oracle);
  visit("candidates", order.candidates);
  visit("final", order.final);
  visit("best_seconds", order.best_seconds);
  visit("deadline_seconds", order.deadline_seconds);
}

}  // namespace gpudyno::tune

namespace gpudyno {

// Compiled once, in messages.cpp.
extern template Json encode(const tune::Recipe&);
extern template Json encode(const tune::Build&);
extern template Json encode(const tune::Outcome&);
extern template Json encode(const tune::TrialOrder&);
extern template tune::Recipe decode(const Json&, const std::string&);
extern template tune::Build decode(const Json&, const std::string&);
extern template tune::Outcome decode(const Json&, const std::string&);
extern template tune::TrialOrder decode(const Json&, const std::string&);

}  // namespace gpudyno
