#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tune/problem/expression/expression.hpp"

namespace gpudyno::tune {

/// One value of each parameter, as the digits of one number. The first values give 0.
using Configuration = std::uint64_t;

/// Every combination of the parameters' values.
class SearchSpace {
 public:
  /// Throws an input Error, starting with `origin`, if there are 2^53 or more.
  SearchSpace(Scope parameters, const std::string& origin);

  /// Counts and throws alike. Names without choices do not count.
  static std::uint64_t combinations_of(const Scope& names, const std::string& origin);

  [[nodiscard]] const Scope& parameters() const { return parameters_; }
  [[nodiscard]] std::uint64_t combinations() const { return combinations_; }

  /// Which of its values a parameter has.
  [[nodiscard]] std::size_t digit(Configuration configuration, std::size_t parameter) const {
    return configuration / strides_[parameter] % parameters_[parameter].choices.size();
  }
  [[nodiscard]] const Datum& value(Configuration configuration, std::size_t parameter) const {
    return parameters_[parameter].choices[digit(configuration, parameter)];
  }
  [[nodiscard]] Configuration with(Configuration configuration, std::size_t parameter,
                                   std::size_t new_digit) const {
    return configuration + (new_digit - digit(configuration, parameter)) * strides_[parameter];
  }

 private:
  Scope parameters_;
  std::vector<std::uint64_t> strides_;
  std::uint64_t combinations_;
};

/// The combinations that meet all conditions, in rising order. The conditions see `constants`,
/// then the parameters, and each is tried only where those before it hold. Throws an input Error,
/// starting with `origin`, for a space too large to list.
std::vector<Configuration> valid_configurations(const SearchSpace& space, const Bindings& constants,
                                                const std::vector<Expression>& conditions,
                                                const std::string& origin);

}  // namespace gpudyno::tune
