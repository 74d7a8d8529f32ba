#include "tune/referee/tolerance.hpp"

#include <algorithm>
#include <cmath>

#include "tune/referee/patterns.hpp"

namespace gpudyno::tune {
namespace {

/// Beyond this share of a number's size, no order of summing explains an error.
constexpr double grossest_share = 0.25;

double epsilon_of(NumberFormat format) { return std::ldexp(1, -format.fraction_bits); }

/// Room for another order of summing, and none for a missing term.
double default_ulp(NumberFormat format) { return format.bits == 16 ? 4 : 1024; }

double default_share(NumberFormat format) { return default_ulp(format) * epsilon_of(format); }

/// What the problem allows a number of usual size, as a share of it, and never under the default.
double stated_share(const TuningProblem& problem, const Operand& output, AnswerSize usual) {
  const NumberFormat format = output.type.format;
  const Allowance stated = stated_allowance(problem, output, problem.size_sets[0], usual.rms);
  const double rms = usual.rms > 0 ? usual.rms : HUGE_VAL;
  return std::max({default_share(format),
                   stated.max_ulp * epsilon_of(format) * std::max(1.0, stated.scale / rms),
                   stated.rtol + stated.atol / rms});
}

/// A guess at how many terms one number of the output sums.
double terms_in(const TuningProblem& problem, const Operand& output, const Bindings& bindings) {
  const auto outputs = static_cast<double>(output.elements(bindings));
  double terms = 1;
  for (const Operand& input : problem.operands) {
    if (!input.is_buffer()) continue;
    terms = std::max(terms, static_cast<double>(input.elements(bindings)) / outputs);
    const std::vector<u64> shape = input.shape(bindings);
    terms = std::max(terms, shape.size() > 1 ? static_cast<double>(std::ranges::max(shape))
                                             : std::sqrt(static_cast<double>(shape.at(0))));
  }
  return terms;
}

double capped(double share, double stated) {
  return std::max(2 * stated, std::min(share, grossest_share));
}

}  // namespace

double largest_number(NumberFormat format) {
  return number_of_bits(format, low_bits(format.bits - 1) - (u64{1} << format.fraction_bits));
}

double largest_answer(const ElementType& type) {
  // The squares of the answers are summed in f64.
  return type.is_real() ? std::min(1e140, largest_number(type.format) / 16) : 0;
}

bool has_default_tolerance(const TuningProblem& problem, const Operand& output) {
  const Tolerance& tolerance = problem.tolerance;
  return !tolerance.max_ulp && !tolerance.atol && !tolerance.rtol && !output.threshold;
}

Allowance stated_allowance(const TuningProblem& problem, const Operand& output,
                           const Bindings& sizes, double rms) {
  const Tolerance& tolerance = problem.tolerance;
  Allowance allowance{.atol = tolerance.atol.value_or(0), .rtol = tolerance.rtol.value_or(0)};
  if (const std::optional<Threshold>& own = output.threshold) {
    (own->kind == Threshold::Kind::relative ? allowance.rtol : allowance.atol) = own->value;
    if (own->kind == Threshold::Kind::total) allowance.total = own->value;
  }
  if (!output.type.is_real()) {
    // Beside real outputs, whole ones are counts or indices, which no tolerance is meant for.
    const bool mixed = std::ranges::any_of(
        problem.operands, [](const Operand& one) { return one.is_output() && one.type.is_real(); });
    return mixed || output.threshold ? Allowance() : allowance;
  }
  if (!std::isfinite(rms)) rms = 0;
  allowance.max_ulp = tolerance.max_ulp.value_or(0);
  if (has_default_tolerance(problem, output)) {
    allowance.max_ulp = default_ulp(output.type.format);
    allowance.scale = rms;
  }
  Bindings fixed = problem.data_bindings(sizes);
  fixed.emplace_back(rms);
  if (tolerance.scale) allowance.scale = std::abs(tolerance.scale->real(fixed));
  return allowance;
}

double gross_share(const TuningProblem& problem, const Operand& output, AnswerSize usual) {
  const double stated = stated_share(problem, output, usual);
  return capped(std::max(8 * stated, 4 * std::sqrt(epsilon_of(output.type.format))), stated);
}

Allowance trial_allowance(const TuningProblem& problem, const Operand& output, const Trial& trial,
                          AnswerSize answer, AnswerSize usual) {
  const Bindings sizes = problem.sizes_with(trial.sizes);
  const Allowance stated = stated_allowance(problem, output, sizes, answer.rms);
  if (!output.type.is_real() || trial.draw.pattern == Pattern::small_whole) return stated;
  const NumberFormat format = output.type.format;
  const double epsilon = epsilon_of(format);
  // Devices may flush subnormal numbers to zero, in the output's type or in an f16 on the way.
  const double flushed = has_f16(problem) ? 0x1p-14 : 4 * std::ldexp(1, 1 - exponent_bias(format));
  Allowance allowance{.atol = flushed, .rtol = stated.rtol, .largest = largest_answer(output.type)};
  if (trial.kind == TrialKind::own_scale) {
    // An output that is changed in place gets the share of its change instead.
    allowance.max_ulp =
        output.role == Role::inout ? 4 : gross_share(problem, output, usual) / epsilon;
    return allowance;
  }

  const double own_share = stated_share(problem, output, usual);
  double share = capped(4 * own_share, own_share);
  allowance.scale = answer.rms;
  if (trial.draw.pattern == Pattern::declared) {
    // One sum may be near zero by chance, and the variance of one number is zero.
    const bool as_usual = trial.sizes.empty() || answer.rms == 0;
    allowance.scale = std::max({answer.rms, stated.scale, as_usual ? usual.rms : 0});
  } else {
    // Where terms do not cancel, the rounding errors of a serial sum need not either.
    const double summing =
        terms_in(problem, output, problem.data_bindings(sizes)) * std::min(epsilon, 0x1p-23) / 4;
    share = capped(gross_share(problem, output, usual) + summing, own_share);
    allowance.atol += std::max(own_share / 4, 2 * epsilon) * answer.peak;
    // Where answers die away, the last digits of their usual size are no gross error. Tiny inputs
    // are there to find just that loss, but only a reference can show that the digits matter.
    // Far from zero they are the digits of larger terms, as in x (1 + tanh x).
    const bool offset =
        trial.draw.pattern == Pattern::high_offset || trial.draw.pattern == Pattern::low_offset;
    const double last_digits = format.bits == 16 ? 2 : 16 + (offset ? 4 * far_offset(problem) : 0);
    if (trial.draw.pattern != Pattern::tiny || problem.reference.empty()) {
      allowance.atol += last_digits * epsilon * usual.rms;
    }
  }
  allowance.max_ulp = share / epsilon;
  allowance.atol += 2 * stated.atol;
  return allowance;
}

double summing_share(const TuningProblem& problem, double terms) {
  constexpr double fewest_terms = 16;
  constexpr double most = 0.75;
  const NumberFormat coarsest = coarsest_format(problem);
  if (coarsest.bits != 16 || terms < fewest_terms) return 0;
  // The roundings of a serial sum are a random walk, and one sum in a million strays this far.
  return std::min(most, 4 * std::sqrt(terms) * epsilon_of(coarsest));
}

double nudge_of(NumberFormat input) { return (input.bits == 16 ? 1.5 : 4) * epsilon_of(input); }

double conditioning_factor(const TuningProblem& problem, const Operand& output, const Trial& trial,
                           AnswerSize usual) {
  if (trial.kind == TrialKind::first_check) return 1;
  constexpr double usual_factor = 64;
  if (!output.type.is_real()) return usual_factor;
  const bool coarse_input = std::ranges::any_of(problem.operands, [](const Operand& one) {
    return one.is_buffer() && one.role != Role::out && one.type.is_real() &&
           one.type.format.bits == 16;
  });
  // A loose tolerance declares coarse arithmetic, such as tf32 or sums in f16.
  const double looseness = stated_share(problem, output, usual) / default_share(output.type.format);
  return coarse_input ? 4 * std::min(looseness, 4.0) : usual_factor * looseness;
}

}  // namespace gpudyno::tune
