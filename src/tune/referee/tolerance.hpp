// How far a number may be from its answer: in the first check, and in the referee's trials.
#pragma once

#include "tune/referee/trial.hpp"

namespace gpudyno::tune {

/// A number passes within `max_ulp` ULPs of its answer or of `scale`, whichever is larger; or
/// within `atol` + `rtol` × its answer.
struct Allowance {
  double max_ulp = 0;
  double scale = 0;
  double atol = 0;
  double rtol = 0;
  /// If not zero, answers of this magnitude or more, and NaNs, are left out.
  double largest = 0;
  /// Bounds the sum of all the differences, as KTT's AbsoluteDifference does.
  std::optional<double> total;
};

/// Of the finite answers in one output.
struct AnswerSize {
  double rms = 0;
  double peak = 0;
};

double largest_number(NumberFormat format);
/// Leaves room for the sums on the way to an answer.
double largest_answer(const ElementType& type);

/// Whether the problem leaves the tolerance of this output to gpudyno.
bool has_default_tolerance(const TuningProblem& problem, const Operand& output);

/// What the problem file allows.
Allowance stated_allowance(const TuningProblem& problem, const Operand& output,
                           const Bindings& sizes, double rms);

/// A trial looks for gross errors. `usual` is the answer's size on the problem's own data.
Allowance trial_allowance(const TuningProblem& problem, const Operand& output, const Trial& trial,
                          AnswerSize answer, AnswerSize usual);

/// The share of its own magnitude that a number may be off, where it is held to its own scale.
double gross_share(const TuningProblem& problem, const Operand& output, AnswerSize usual);

/// The share of the answers' size by which a sum of so many terms may be off if it is kept in 16
/// bits. Zero for short sums, and unless some array has 16 bits.
double summing_share(const TuningProblem& problem, double terms);
/// The same for factors that tensor cores cut to tf32.
inline constexpr double tf32_share = 0x1p-7;

/// The relative change of an input, a few ULP, that shows the problem's conditioning.
double nudge_of(NumberFormat input);
/// A number may be off by this many times what its answer moves under such changes.
double conditioning_factor(const TuningProblem& problem, const Operand& output, const Trial& trial,
                           AnswerSize usual);

}  // namespace gpudyno::tune
