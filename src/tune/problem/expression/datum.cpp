#include "tune/problem/expression/datum.hpp"

#include <cmath>

#include "core/format.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::tune {
namespace {

[[noreturn]] void refuse_overflow() { refuse_input("overflow: the result does not fit 64 bits"); }

std::int64_t checked_gemm(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) refuse_overflow();
  return product;
}

std::int64_t checked_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = checked_gemm(result, base);
    if (exponent > 1) base = checked_gemm(base, base);
  }
  return result;
}

std::int64_t shifted(Arithmetic operation, std::int64_t a, std::int64_t count) {
  if (count < 0) refuse_input("a shift by a negative count");
  const std::int64_t bounded = std::min<std::int64_t>(count, 63);
  if (operation == Arithmetic::shift_right) return a >> bounded;
  if (a != 0 && (count > 63 || (a << bounded) >> bounded != a)) refuse_overflow();
  return a << bounded;
}

std::int64_t calculate_whole(Arithmetic operation, std::int64_t a, std::int64_t b) {
  using enum Arithmetic;
  std::int64_t result = 0;
  switch (operation) {
    case add:
      if (__builtin_add_overflow(a, b, &result)) refuse_overflow();
      return result;
    case subtract:
      if (__builtin_sub_overflow(a, b, &result)) refuse_overflow();
      return result;
    case multiply:
      return checked_gemm(a, b);
    case floor_divide:
      if (b == -1) return checked_gemm(a, b);
      return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    case modulo:
      result = b == -1 ? 0 : a % b;
      return result != 0 && (result < 0) != (b < 0) ? result + b : result;
    case power:
      return checked_power(a, b);
    case bit_and:
      return a & b;
    case bit_or:
      return a | b;
    case bit_xor:
      return a ^ b;
    default:
      return shifted(operation, a, b);
  }
}

double real_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

double calculate_real(Arithmetic operation, double a, double b) {
  using enum Arithmetic;
  switch (operation) {
    case add:
      return a + b;
    case subtract:
      return a - b;
    case multiply:
      return a * b;
    case divide:
      return a / b;
    case floor_divide:
      return std::round((a - real_remainder(a, b)) / b);
    case modulo:
      return real_remainder(a, b);
    case power:
      return std::pow(a, b);
    default:
      refuse_input("operators on bits need whole numbers");
  }
}

}  // namespace

void refuse_input(const std::string& message) { throw Error(Error::Kind::input, message); }

Datum::Datum(double real) : held_(real) {
  if (!std::isfinite(real)) refuse_input("overflow, or a result that is not a real number");
}

void Datum::refuse(std::string_view wanted) const {
  refuse_input(formatted("{} is needed, not {}", wanted,
                         is_text() ? "the text '" + spelling() + "'" : spelling()));
}

std::int64_t Datum::whole_real() const {
  const double number = real();
  if (std::abs(number) >= 0x1p63) refuse_overflow();
  if (number != std::floor(number)) {
    refuse_input(formatted("{} is not a whole number; divide with // or ceil_div()", number));
  }
  return static_cast<std::int64_t>(number);
}

double Datum::real() const {
  if (!is_number()) refuse("a number");
  return is_integer() ? static_cast<double>(std::get<0>(held_)) : std::get<1>(held_);
}

const std::vector<Datum>& Datum::items() const {
  if (!is_list()) refuse("a list");
  return *std::get<3>(held_);
}

bool Datum::is_true() const {
  if (is_number()) return real() != 0;
  return is_text() ? !std::get<2>(held_)->empty() : !items().empty();
}

Value Datum::value() const {
  if (is_list()) refuse("a number or text");
  if (is_text()) return *std::get<2>(held_);
  return is_integer() ? Value(integer()) : Value(real());
}

std::string Datum::spelling() const {
  if (is_list()) return "a list";
  if (is_text()) return *std::get<2>(held_);
  if (is_integer()) return std::to_string(std::get<0>(held_));
  const std::string digits = formatted("{}", std::get<1>(held_));
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

Datum calculate(Arithmetic operation, const Datum& a, const Datum& b) {
  using enum Arithmetic;
  const bool divides = operation == divide || operation == floor_divide || operation == modulo;
  if (divides && b.real() == 0) refuse_input("division by zero");
  if (a.is_integer() && b.is_integer() && operation != divide &&
      (operation != power || b.integer() >= 0)) {
    return calculate_whole(operation, a.integer(), b.integer());
  }
  return calculate_real(operation, a.real(), b.real());
}

bool is_less(const Datum& a, const Datum& b) {
  if (a.is_integer() && b.is_integer()) return a.integer() < b.integer();
  if (a.is_text() && b.is_text()) return a.spelling() < b.spelling();
  return a.real() < b.real();
}

}  // namespace gpudyno::tune
