// What a kernel is given: its arguments, and the symbols that are filled for it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tune/problem/elements.h"
#include "tune/problem/expression/expression.hpp"

namespace gpudyno::tune {

struct ElementType {
  std::string_view name;
  NumberFormat format = {};
  std::size_t parts = 1;  ///< Two in a complex number.

  [[nodiscard]] bool is_real() const { return format.fraction_bits > 0; }
  [[nodiscard]] std::size_t part_bytes() const { return format.bits / 8; }
  [[nodiscard]] std::size_t bytes() const { return parts * part_bytes(); }
};

/// Throws an input Error, with the likely fix, for an unknown name.
ElementType element_type(std::string_view name);
/// The type of the reference's output: real numbers are f64 there.
ElementType widened(const ElementType& type);

/// `local` is OpenCL's dynamic shared memory; a `symbol` is no argument; `scratch` is never
/// checked, and each configuration has its own.
enum class Role : std::uint8_t { in, out, inout, scalar, local, symbol, scratch };

/// What an operand holds before a launch.
struct Contents {
  /// `given` is whatever a Python problem's inputs() makes.
  enum class Kind : std::uint8_t {
    poison,
    value,
    uniform,
    normal,
    npy_file,
    raw_file,
    formula,
    given
  };
  Kind kind = Kind::poison;
  /// A value; a list of two, the low and high ends or the mean and the deviation; or a formula of
  /// nothing but the index `i`.
  std::optional<Expression> numbers;
  std::filesystem::path file;
  bool by_default = false;  ///< The problem does not state them, so their range is no domain.
};

/// An output's own tolerance, as a T1 reference gives it.
struct Threshold {
  enum class Kind : std::uint8_t { each, relative, total };
  Kind kind = Kind::each;
  double value = 0;
};

struct Operand {
  std::string origin;
  std::string name;
  Role role = Role::scalar;
  ElementType type;
  std::vector<Expression> extents;  ///< Each is a number or a list; all are multiplied.
  Contents contents;
  bool fills_symbol = false;       ///< A __constant__ or __device__ array of its name gets a copy.
  std::optional<Contents> answer;  ///< Of an output, where no kernel computes it.
  std::optional<Threshold> threshold;
  std::optional<ElementType> answer_type;  ///< What the reference writes, unless it is widened().
  bool of_one_launch = false;              ///< Declared there, so the reference does not get it.
  std::string kept_because;                ///< Why given contents are not varied.
  /// Stands in for `extents` where only the user's code can tell them.
  std::function<std::vector<std::uint64_t>(const Bindings&)> ask_shape;

  [[nodiscard]] bool is_output() const { return role == Role::out || role == Role::inout; }
  [[nodiscard]] bool is_buffer() const {
    return role != Role::scalar && role != Role::local && role != Role::scratch;
  }
  [[nodiscard]] std::vector<std::uint64_t> shape(const Bindings& bindings) const;
  [[nodiscard]] std::uint64_t elements(const Bindings& bindings) const;
  /// The bytes of one element that holds the value of `held`.
  [[nodiscard]] std::string element_of(const Contents& held, const Bindings& bindings) const;
};

/// The bytes of all its elements as `type`, each number from a formula of its index.
std::string evaluate_array(const Expression& formula, const ElementType& type,
                           std::uint64_t elements);

/// Reads "in c32 signal[n] = normal(0, 1)" or "i32 n". Files are found from `folder`.
Operand parse_operand(std::string_view text, const Scope& scope, const std::string& origin,
                      const std::filesystem::path& folder);

}  // namespace gpudyno::tune
