// A kernel's parameters, as the compiler or the source spells them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tune/problem/operand.hpp"

namespace gpudyno::tune {

/// What can be told of a parameter from its spelling: "float2 const*", "__global half* x".
struct ParameterType {
  bool pointer = false;
  bool read_only = false;
  bool local = false;
  std::optional<ElementType> number;  ///< Empty for void, a structure or an unknown typedef.
  std::size_t lanes = 1;              ///< Four in a float4.
};

ParameterType parameter_type(std::string_view spelling);

/// The plain typedefs and aliases of some code, since an OpenCL driver spells a parameter as the
/// source does.
class Typedefs {
 public:
  /// A macro that names a type may be overridden when the code is compiled.
  explicit Typedefs(std::string_view code, bool with_macros = false);

  /// "real*" becomes "float*". A name with two meanings, as under `#if`, stays.
  [[nodiscard]] std::vector<std::string> resolved(std::vector<std::string> parameters) const;

 private:
  std::map<std::string, std::string, std::less<>> meanings_;  ///< Empty if there are several.
};

/// Whether a reference has this parameter for an output in the output's own type, not widened.
bool takes_unwidened(const Operand& output, std::string_view parameter);

/// How the arguments differ from the parameters, or nothing. A reference's outputs may be `wide`.
std::string signature_mismatch(const std::vector<Operand>& operands,
                               const std::vector<std::string>& parameters, bool wide);

// The mangled name of a template that is given a kernel's type spells out its parameters, with
// every macro, typedef and template argument resolved.
inline constexpr std::string_view signature_probe =
    "template <class Kernel> __global__ void gpudyno_signature() {}\n";
/// The instance of that template for a kernel.
std::string probe_of(const std::string& kernel);
/// From such an instance's mangled name.
std::optional<std::vector<std::string>> parameters_in(const std::string& mangled);

struct Declaration {
  std::string name;
  std::vector<std::string> template_parameters;
  std::vector<std::string> parameters;
  std::string body;
};

/// The name in "float* x", or "argument_3" for the third if it has none.
std::string declared_name(std::string_view declaration, std::size_t position);

/// The kernels that can be seen in the text without compiling it.
std::vector<Declaration> declared_kernels(std::string_view source);

}  // namespace gpudyno::tune
