#include "tune/problem/starter/reference.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

std::vector<std::string> parameter_names(const Declaration& function, bool pointers) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    if (parameter_type(function.parameters[i]).pointer == pointers)
      names.push_back(declared_name(function.parameters[i], i));
  }
  return names;
}

GuessedReference plain_gemm(const Declaration& kernel, const GuessedLayout& layout) {
  const GuessedGemm& gemm = layout.gemm.value();
  std::vector<std::string> parameters;
  std::array<std::string, 3> elements;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ParameterType type = parameter_type(kernel.parameters[i]);
    const std::string name = declared_name(kernel.parameters[i], i);
    if (!type.number || type.lanes > 1 || (type.pointer && !type.number->is_real())) return {};
    parameters.push_back(i == gemm.matrices[2] ? "double* " + name : kernel.parameters[i]);
  }
  const std::array<std::array<std::string, 4>, 3> axes{{{"row", "term", gemm.m, gemm.k},
                                                        {"term", "column", gemm.k, gemm.n},
                                                        {"row", "column", gemm.m, gemm.n}}};
  std::vector<std::string> orders;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto& [row, column, rows, columns] = axes.at(i);
    const std::size_t position = gemm.matrices.at(i);
    const std::string name = declared_name(kernel.parameters[position], position);
    const bool by_columns = gemm.by_columns.at(i);
    const bool narrow =
        i < 2 && parameter_type(kernel.parameters[position]).number.value().format.bits == 16;
    elements.at(i) =
        formatted("{}{}[{} * {} + {}]", narrow ? "(float)" : "", name, by_columns ? column : row,
                  by_columns ? rows : columns, by_columns ? row : column);
    orders.push_back(formatted("{} by {}", name, by_columns ? "columns" : "rows"));
  }
  const std::vector<std::string> scalars = parameter_names(kernel, false);
  const auto factor = [&](const char* wanted) {
    const auto found = std::ranges::find(scalars, wanted, lower_case);
    return found == scalars.end() ? "" : formatted("(float){} * ", *found);
  };
  std::string value = factor("alpha") + "sum";
  if (!factor("beta").empty()) value += " + " + factor("beta") + elements[2];
  return {{kernel.name + "_exact", "that it is a matrix product, with " + joined(orders, ", ")},
          formatted(R"(__global__ void {0}_exact({1}) {{
  const long long index = blockIdx.x * (long long)blockDim.x + threadIdx.x;
  const long long row = index / {2}, column = index % {2};
  double sum = 0;
  for (long long term = 0; term < {3}; ++term) sum += (double){4} * {5};
  {6} = {7};
}}
)",
                    kernel.name, joined(parameters, ", "), gemm.n, gemm.k, elements[0], elements[1],
                    elements[2], value)};
}

/// The kernel's scalar for one of the host function's. Of `N = B * T`, B gets N and T gets 1.
std::string scalar_for(const std::string& name, const KernelSource& source) {
  const Declaration& kernel = source.kernel;
  if (std::ranges::count(parameter_names(kernel, false), name) > 0) return name;
  const LaunchSite site = source.site.value_or(LaunchSite());
  for (std::size_t i = 0; i < std::min(site.arguments.size(), kernel.parameters.size()); ++i) {
    const std::string product =
        definition_of(site.before, site.arguments[i]).value_or(site.arguments[i]);
    if (!has_word(product, name) || product.find_first_of("+-/") != std::string::npos) continue;
    return words_of(product)[0] == name ? declared_name(kernel.parameters[i], i) : "1";
  }
  return "";
}

bool only_reads(const Declaration& kernel, const GuessedLayout& layout, const std::string& array) {
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (declared_name(kernel.parameters[i], i) == array) return layout.uses[i].direction() == "in";
  }
  return false;
}

/// Arguments go by name, and by position where the names differ. Empty if some have no match, or
/// if it writes an input of the kernel, which is then only one stage of its work.
std::string call_of(const Declaration& function, const KernelSource& source,
                    const GuessedLayout& layout) {
  const std::vector<std::string> arrays = parameter_names(source.kernel, true);
  const std::vector<std::string> scalars = parameter_names(source.kernel, false);
  const std::vector<std::string> theirs = parameter_names(function, true);
  if (theirs.size() != arrays.size()) return "";
  const bool by_name = std::ranges::is_permutation(theirs, arrays);
  const bool in_step = parameter_names(function, false).size() == scalars.size();
  std::vector<std::string> arguments;
  std::size_t array = 0;
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const std::string name = declared_name(function.parameters[i], i);
    if (parameter_type(function.parameters[i]).pointer) {
      arguments.push_back(by_name ? name : arrays[array]);
      if (only_reads(source.kernel, layout, arguments.back()) &&
          use_of(function.body, name, {}).written)
        return "";
      ++array;
      continue;
    }
    arguments.push_back(scalar_for(name, source));
    if (arguments.back().empty() && !in_step) return "";
    if (arguments.back().empty()) arguments.back() = scalars[i - array];
  }
  return formatted("{}({})", function.name, joined(arguments, ", "));
}

}  // namespace

GuessedReference guess_reference(const KernelSource& source, const GuessedLayout& layout) {
  const Declaration& kernel = source.kernel;
  if (has_word(source.code, kernel.name + "_exact")) return {{kernel.name + "_exact"}};
  if (!source.cuda) return {};
  // A product on the host would take minutes.
  if (layout.gemm) return plain_gemm(kernel, layout);
  GuessedReference best;
  std::ptrdiff_t most_shared = -1;
  for (const Declaration& function : defined_functions(source.code)) {
    const std::string name = lower_case(function.name);
    const bool named =
        std::ranges::any_of(std::array{"cpu", "host", "ref", "gold", "serial"},
                            [&](const char* part) { return name.find(part) != std::string::npos; });
    const std::ptrdiff_t shared =
        std::ranges::mismatch(function.name, kernel.name).in1 - function.name.begin();
    if (!named || shared <= most_shared || function.body.find("<<<") != std::string::npos) continue;
    const std::string call = call_of(function, source, layout);
    if (call.empty()) continue;
    best = {{call, "that this host function does the same work"}};
    most_shared = shared;
  }
  return best;
}

}  // namespace gpudyno::tune
