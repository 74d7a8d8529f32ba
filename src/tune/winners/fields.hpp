// The JSON layout of a winner, in the manner of result/fields.hpp.
#pragma once

#include "tune/winners/store.hpp"

namespace gpudyno {

inline constexpr int winners_schema = 1;

void fields(auto& visit, SizeValidity& validity) {
  visit("where", validity.where);
  visit("formulas", validity.formulas);
  visit("settings", validity.settings);
  visit("choices", validity.choices);
  visit("right_at", validity.right_at);
  visit("wrong_at", validity.wrong_at);
}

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
  visit("data_files", winner.data_files);
  visit("problem", winner.problem);
  visit("problem_digest", winner.problem_digest);
  visit("problem_outline", winner.problem_outline);
  visit("trials", winner.trials);
  visit("validity", winner.validity);
}

}  // namespace gpudyno
