// The JSON layout of a winner, in the manner of result/fields.hpp.
#pragma once

#include "tune/winners/store.hpp"

namespace gpudyno {

inline constexpr int winners_schema = 1;

void fields(auto& visit, Winner& winner) {
  visit.required("kernel", winner.kernel);
  visit.required("device", winner.device);
  visit("architecture", winner.architecture);
  visit("size", winner.size);
  visit.required("variant", winner.variant);
  visit("parameters", winner.parameters);
  visit("block", winner.block);
  visit("seconds", winner.seconds);
  visit("compiler", winner.compiler);
  visit("flags", winner.flags);
  visit("macro_flags", winner.macro_flags);
  visit("source", winner.source);
  visit("files", winner.files);
  visit("problem_digest", winner.problem_digest);
}

}  // namespace gpudyno
