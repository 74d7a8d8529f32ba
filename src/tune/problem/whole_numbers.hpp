// 64-bit integers, which a double would round.
#pragma once

#include <limits>
#include <string>

#include "tune/problem/operand.hpp"

namespace gpudyno::tune {

/// Holds every number of every element type.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

Exact exact_of(const Datum& number);
Exact exact_of_bits(NumberFormat format, u64 bits);
/// For a whole number that the format can hold.
u64 bits_of_whole(Exact number);
bool can_hold(const ElementType& whole_type, Exact number);

/// The bytes of `count` 64-bit integers, uniform from `low` to `high` - 1.
std::string random_integers(Exact low, Exact high, u64 count, u64 seed);

}  // namespace gpudyno::tune
