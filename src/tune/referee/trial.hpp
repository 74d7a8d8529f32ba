// A trial of the referee: which data, at which size, launched how.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "tune/problem/problem.hpp"

namespace gpudyno::tune {

enum class TrialKind : std::uint8_t {
  first_check,  ///< What every configuration faces, before the referee.
  other_sizes,
  other_data,
  own_scale,
  new_data,
  repeats,
  memcheck,
  racecheck,
  speed,
};

constexpr auto names(TrialKind) {
  return std::array{"first check",       "other sizes", "other data", "own scale", "new data",
                    "repeated launches", "memcheck",    "racecheck",  "speed"};
}

/// How the inputs are drawn. patterns.cpp gives each its numbers.
enum class Pattern : std::uint8_t {
  declared,
  either_sign,
  positive,
  negative,
  eightfold,
  hundredfold,
  ties,
  row_scales,
  huge,
  tiny,
  high_offset,
  low_offset,
  rising,
  zeros,
  outliers,
  spikes,
  whole_range,
  whole_top,
  started,  ///< Of `inout` arrays that start at a constant.
  scalar,
  small_whole,  ///< -1, 0 and 1, whose sums are exact even in 16 bits.
};

constexpr auto names(Pattern) {
  return std::array{"declared",    "either sign", "positive",   "negative", "eightfold",
                    "hundredfold", "ties",        "row scales", "huge",     "tiny",
                    "high offset", "low offset",  "rising",     "zeros",    "outliers",
                    "spikes",      "whole range", "whole top",  "started",  "scalar",
                    "small whole"};
}

/// How much of the inputs is drawn anew after the kernel has seen them.
enum class Redraw : std::uint8_t { none, one_place, few_places, many_places, everywhere, spikes };

constexpr auto names(Redraw) {
  return std::array{"none", "one place", "few places", "many places", "everywhere", "spikes"};
}

/// A set of inputs. It is a function of these alone, so a refusal can be repeated.
struct Draw {
  Pattern pattern = Pattern::declared;
  std::uint64_t seed = 1;
  Redraw redraw = Redraw::none;
  /// The one operand that the pattern, or else the redraw, is for. The others are as declared.
  std::optional<std::uint64_t> operand;

  auto operator<=>(const Draw&) const = default;
};

struct Trial {
  TrialKind kind = TrialKind::first_check;
  Draw draw;
  Params sizes;  ///< Those that differ from the timed ones.

  bool operator==(const Trial&) const = default;
};

/// How one configuration met one trial.
struct Response {
  enum class Kind : std::uint8_t {
    right,
    wrong,   ///< Its output differs from a sound answer.
    broken,  ///< It crashed, hung, or wrote where it must not; or the answer is partly NaN.
    unfit,   ///< The trial says nothing: there is no answer to be had, or no launch.
  };

  Kind kind = Kind::right;
  std::string detail;
  /// Though unfit, it showed that kernels go astray there, as against memory running out.
  bool astray = false;
};

constexpr auto names(Response::Kind) { return std::array{"right", "wrong", "broken", "unfit"}; }

/// As "n=1003; all inputs negative".
std::string describe_trial(const TuningProblem& problem, const Trial& trial);

/// A fault, with the trial that showed it.
std::string describe_refusal(const TuningProblem& problem, const Trial& trial,
                             const std::string& fault);

}  // namespace gpudyno::tune
