// 64-bit integers, which a double would round.
#pragma once

#include <limits>
#include <string>

#include "tune/problem/operand.hpp"

namespace gpudyno::tune {

/// Holds every number of every element type.
using ExactNumber = long double;
static_assert(std::numeric_limits<ExactNumber>::digits >= 64);

ExactNumber exact_of(const Datum& number);
ExactNumber exact_of_bits(NumberFormat format, u64 bits);
/// For a whole number that the format can hold.
u64 bits_of_whole(ExactNumber number);
bool can_hold(const ElementType& whole_type, ExactNumber number);

/// The bytes of `count` 64-bit integers, uniform from `low` to `high` - 1.
std::string random_integers(ExactNumber low, ExactNumber high, u64 count, u64 seed);

}  // namespace gpudyno::tune
