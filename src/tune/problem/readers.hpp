// The kinds of problem file, and what their readers share.
#pragma once

#include "tune/problem/problem.hpp"

namespace gpudyno::tune {

void read_toml(TuningProblem& problem);
void read_t1(TuningProblem& problem);
/// The JSON that the Python package writes for one run.
void read_callable(TuningProblem& problem);

/// Refuses a name that is none or that `scope` holds already.
void require_new_name(const Scope& scope, const std::string& name, const std::string& origin);

/// A tuning parameter with these values, each once. One value stands for a list of it.
Variable make_parameter(const std::string& name, const Datum& values, const std::string& origin);

/// Refuses an expression that reads a parameter with several values: configurations that worked on
/// other data, or to another tolerance, could not be compared.
void require_fixed(const TuningProblem& problem, const Expression& expression,
                   std::string_view other_way = "");

}  // namespace gpudyno::tune
