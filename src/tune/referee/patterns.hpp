// The numbers of each pattern of data, inside the domain that the problem states.
#pragma once

#include "tune/referee/trial.hpp"

namespace gpudyno::tune {

/// What the problem leaves open of an operand's contents.
enum class Domain : std::uint8_t {
  fixed,       ///< Files, formulas, whole constants, and whatever is no input.
  any_real,    ///< No range is stated: the default, a constant, or a normal distribution.
  any_whole,   ///< The default of whole numbers.
  stated,      ///< uniform(LOW, HIGH)
  start,       ///< The real constant that an `inout` array starts at.
  own_scalar,  ///< A real scalar whose value does not follow from a size or a parameter.
};

Domain domain_of(const Operand& operand);

/// Seeded random numbers, each a function of its index: offset + spread × a number that is uniform
/// from 0 to 1, or standard normal.
struct Distribution {
  double offset = 0;
  double spread = 0;
  bool normal = false;
  std::uint64_t seed = 0;
  /// With a row's length: the uniform number rises along each row, or else each row is shrunk
  /// towards `centre` by up to so many powers of two.
  std::uint64_t row = 1;
  bool rising = false;
  double octaves = 0;
  double centre = 0;
  bool whole = false;  ///< Rounded down, though the type is real.
};

/// Numbers at `places` seeded places, one in each of that many equal stretches.
struct Sprinkle {
  Distribution numbers;
  std::uint64_t places = 0;
};

struct Filling {
  Distribution numbers;
  std::optional<Sprinkle> rare;    ///< Part of the pattern.
  std::optional<Sprinkle> redraw;  ///< What changes after the kernel has seen the rest.
};

/// Empty if the operand holds what the problem says, and that is not random.
std::optional<Filling> filling_of(const TuningProblem& problem, std::size_t index,
                                  const Bindings& sizes, const Draw& draw);

/// The value that a scalar has in place of its own, if any.
std::optional<double> scalar_of(const TuningProblem& problem, std::size_t operand,
                                const Draw& draw);

/// Of the problem's real arrays, the format with the fewest digits. f64 if there is none.
NumberFormat coarsest_format(const TuningProblem& problem);
/// How far from zero the offset patterns put the inputs.
double far_offset(const TuningProblem& problem);
/// Whether an array is f16, which overflows at 65504.
bool has_f16(const TuningProblem& problem);

}  // namespace gpudyno::tune
