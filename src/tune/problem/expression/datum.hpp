// The values of expressions, and Python's arithmetic on them. Mistakes throw an input Error.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "result/result.hpp"

namespace gpudyno::tune {

/// A whole number (as True and False are), a real number, text or a list. Cheap to copy.
class Datum {
 public:
  Datum() = default;
  Datum(std::int64_t integer) : held_(integer) {}
  /// Throws unless `real` is finite.
  Datum(double real);
  Datum(std::string text) : held_(std::make_shared<const std::string>(std::move(text))) {}
  Datum(std::vector<Datum> items)
      : held_(std::make_shared<const std::vector<Datum>>(std::move(items))) {}
  static Datum truth(bool holds) { return std::int64_t{holds ? 1 : 0}; }

  [[nodiscard]] bool is_integer() const { return held_.index() == 0; }
  [[nodiscard]] bool is_number() const { return held_.index() <= 1; }
  [[nodiscard]] bool is_text() const { return held_.index() == 2; }
  [[nodiscard]] bool is_list() const { return held_.index() == 3; }

  /// Also takes a real number that is whole, such as 1e6.
  [[nodiscard]] std::int64_t integer() const {
    return is_integer() ? std::get<0>(held_) : whole_real();
  }
  [[nodiscard]] double real() const;
  [[nodiscard]] const std::vector<Datum>& items() const;
  [[nodiscard]] bool is_true() const;
  /// Throws for a list.
  [[nodiscard]] Value value() const;
  /// As a macro's text: a real number keeps its point.
  [[nodiscard]] std::string spelling() const;

 private:
  [[nodiscard]] std::int64_t whole_real() const;
  [[noreturn]] void refuse(std::string_view wanted) const;

  std::variant<std::int64_t, double, std::shared_ptr<const std::string>,
               std::shared_ptr<const std::vector<Datum>>>
      held_;
};

enum class Arithmetic : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
};

/// For numbers only.
Datum calculate(Arithmetic operation, const Datum& a, const Datum& b);

/// For two numbers or two texts.
bool is_less(const Datum& a, const Datum& b);

[[noreturn]] void refuse_input(const std::string& message);

}  // namespace gpudyno::tune
