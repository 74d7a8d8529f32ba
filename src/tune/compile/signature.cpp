#include "tune/compile/signature.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <map>

#include "core/format.hpp"
#include "core/handle.hpp"
#include "core/text.hpp"
#include "tune/compile/sources.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

/// The name of our type, and the lanes, for one word of C.
std::optional<std::pair<std::string_view, std::size_t>> number_word(std::string_view word) {
  static const std::map<std::string_view, std::string_view> numbers{
      {"float", "f32"},   {"double", "f64"},   {"half", "f16"},      {"nv_bfloat16", "bf16"},
      {"char", "i8"},     {"uchar", "u8"},     {"bool", "u8"},       {"short", "i16"},
      {"ushort", "u16"},  {"int", "i32"},      {"uint", "u32"},      {"long", "i64"},
      {"ulong", "u64"},   {"longlong", "i64"}, {"ulonglong", "u64"}, {"size_t", "u64"},
      {"int8_t", "i8"},   {"uint8_t", "u8"},   {"int16_t", "i16"},   {"uint16_t", "u16"},
      {"int32_t", "i32"}, {"uint32_t", "u32"}, {"int64_t", "i64"},   {"uint64_t", "u64"}};
  if (word.starts_with("__")) word.remove_prefix(2);
  for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
    const std::string ending = lanes == 1 ? "" : std::to_string(lanes);
    const auto found = numbers.find(word.substr(0, word.size() - ending.size()));
    if (word.ends_with(ending) && found != numbers.end()) return std::pair(found->second, lanes);
  }
  return std::nullopt;
}

bool numbers_fit(const ElementType& given, const ParameterType& wanted) {
  if (!wanted.number) return true;
  const NumberFormat ours = given.format;
  const NumberFormat theirs = wanted.number->format;
  const bool same = ours.bits == theirs.bits && ours.fraction_bits == theirs.fraction_bits;
  if (!wanted.pointer) return same && given.parts == wanted.lanes;
  // Kernels move any data as bytes or as vectors of integers, and halves as 16-bit integers.
  const bool raw = theirs.bits == 8 || wanted.lanes > 1 || (theirs.bits == 16 && ours.bits == 16);
  return same || (raw && !wanted.number->is_real());
}

/// The text inside the bracket that `text` starts with.
std::string_view inside_brackets(std::string_view text, char close) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += (text[at] == text[0] ? 1 : 0) - (text[at] == close ? 1 : 0);
    if (depth == 0) return text.substr(1, at - 1);
  }
  return text.substr(1);
}

std::vector<std::string> listed(std::string_view text) {
  const std::vector<std::string_view> parts = split_at_commas(text);
  return {parts.begin(), parts.end()};
}

}  // namespace

ParameterType parameter_type(std::string_view spelling) {
  ParameterType type{.pointer = spelling.find_first_of("*[") != std::string_view::npos};
  const std::string_view target = spelling.substr(0, spelling.find_first_of("*["));
  bool is_unsigned = false;
  for (const std::string_view word : words_of(target)) {
    type.read_only =
        type.read_only || word == "const" || word == "__constant" || word == "constant";
    type.local = type.local || word == "__local" || word == "local";
    is_unsigned = is_unsigned || word == "unsigned";
    const auto number = number_word(word);
    if (!number || type.number || target.find('<') != std::string_view::npos) continue;
    type.number = element_type(number->first);
    type.lanes = number->second;
  }
  if (is_unsigned) {
    type.number = element_type(formatted("u{}", type.number ? type.number->format.bits : 32));
  }
  return type;
}

Typedefs::Typedefs(std::string_view code, bool with_macros) {
  constexpr std::size_t longest_typedef = 256;
  for (const std::string_view word : words_of(code)) {
    if (word != "typedef" && word != "using" && (word != "define" || !with_macros)) continue;
    std::string_view text = text_after(code, word, longest_typedef);
    if (word == "define")
      text = code.substr(word.data() + word.size() - code.data(), longest_typedef);
    text = trimmed(text.substr(0, text.find(word == "define" ? '\n' : ';')));
    const auto words = words_of(text);
    if (words.size() < 2 || text.find_first_of("{([<,:*") != std::string_view::npos) continue;
    const bool name_last = word == "typedef";
    const std::string meaning(name_last ? trimmed(text.substr(0, words.back().data() - text.data()))
                                        : text.substr(words[1].data() - text.data()));
    const auto known = meanings_.emplace(name_last ? words.back() : words.front(), meaning).first;
    if (known->second != meaning) known->second.clear();
  }
}

std::vector<std::string> Typedefs::resolved(std::vector<std::string> parameters) const {
  for (std::string& parameter : parameters) {
    if (parameter_type(parameter).number) continue;
    for (const std::string_view word : words_of(parameter)) {
      const auto found = meanings_.find(word);
      if (found == meanings_.end() || !parameter_type(found->second).number) continue;
      parameter.replace(word.data() - parameter.data(), word.size(), found->second);
      break;
    }
  }
  return parameters;
}

bool takes_unwidened(const Operand& output, std::string_view parameter) {
  const std::optional<ElementType> number = parameter_type(parameter).number;
  return output.is_output() && number && number->is_real() && number->format.bits < 64 &&
         number->format.fraction_bits == output.type.format.fraction_bits;
}

std::string signature_mismatch(const std::vector<Operand>& operands,
                               const std::vector<std::string>& parameters, bool wide) {
  const std::size_t given =
      operands.size() - std::ranges::count(operands, Role::symbol, &Operand::role);
  if (given != parameters.size()) {
    return formatted("it takes {} ({}), and the problem gives {}",
                     count_of(parameters.size(), "argument"), joined(parameters, ", "), given);
  }
  std::size_t position = 0;
  for (const Operand& operand : operands) {
    if (operand.role == Role::symbol) continue;
    const std::string& spelling = parameters[position++];
    const ParameterType wanted = parameter_type(spelling);
    const ElementType type = wide && operand.is_output() && !takes_unwidened(operand, spelling)
                                 ? widened(operand.type)
                                 : operand.type;
    std::string problem;
    if (wanted.pointer != (operand.role != Role::scalar)) {
      problem = wanted.pointer ? "is a scalar" : "is an array";
    } else if (wanted.local != (operand.role == Role::local)) {
      problem = wanted.local ? "is not declared 'local'" : "is declared 'local'";
    } else if (wanted.read_only && operand.is_output()) {
      problem = "is an output";
    } else if (!numbers_fit(type, wanted)) {
      problem = type.name == operand.type.name
                    ? formatted("is {}, not {}", type.name, wanted.number->name)
                    : formatted("is {} here: a reference writes double precision, or else {}",
                                type.name, operand.type.name);
    }
    if (problem.empty()) continue;
    return formatted("its argument {} is '{}', but {} {}", position, spelling, operand.name,
                     problem);
  }
  return "";
}

std::string probe_of(const std::string& kernel) {
  return formatted("gpudyno_signature<decltype(+{})>", kernel);
}

// It demangles to "void gpudyno_signature<void (*)(float*, int)>()".
std::optional<std::vector<std::string>> parameters_in(const std::string& mangled) {
  const Handle<char*> demangled(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                std::free);
  const std::string_view text = demangled ? demangled.get() : "";
  const std::size_t marker = text.find("(*)(");
  if (marker == std::string_view::npos) return std::nullopt;
  const std::size_t start = marker + 4;
  const auto parts = split_at_commas(text.substr(start, text.rfind(")>") - start));
  return std::vector<std::string>(parts.begin(), parts.end());
}

std::string declared_name(std::string_view declaration, std::size_t position) {
  const auto words = words_of(declaration.substr(0, declaration.find_first_of("[=")));
  return words.size() < 2 ? formatted("argument_{}", position + 1) : std::string(words.back());
}

std::vector<Declaration> declared_kernels(std::string_view source) {
  constexpr std::size_t longest_declaration = 4096;
  const std::string whole = without_comments(source);
  const std::string_view code = whole;
  std::vector<Declaration> kernels;
  std::size_t template_at = std::string_view::npos;
  bool in_kernel = false;
  std::size_t resume = 0;
  for (const std::string_view word : words_of(code)) {
    const auto at = static_cast<std::size_t>(word.data() - code.data());
    if (at < resume) continue;
    if (word == "template") template_at = at;
    in_kernel = in_kernel || word == "__global__" || word == "__kernel" || word == "kernel";
    const std::string_view rest = trimmed(code.substr(at + word.size(), longest_declaration));
    if (!in_kernel || !rest.starts_with('(')) continue;
    const std::string_view inside = inside_brackets(rest, ')');
    resume = inside.data() + inside.size() - code.data();
    if (word.starts_with("__") && word.ends_with("__")) continue;  // __launch_bounds__ and the like
    in_kernel = false;
    Declaration& kernel = kernels.emplace_back(Declaration{std::string(word), {}, listed(inside)});
    const std::string_view after = trimmed(code.substr(std::min(resume + 1, code.size())));
    if (after.starts_with('{')) {
      kernel.body = inside_brackets(after, '}');
      resume += kernel.body.size();
    }
    if (template_at > at || at - template_at > longest_declaration) continue;
    const std::string_view head = code.substr(template_at, at - template_at);
    const std::size_t open = head.find('<');
    if (open == std::string_view::npos || head.find_first_of(";{") != std::string_view::npos)
      continue;
    kernel.template_parameters = listed(head.substr(open + 1, head.rfind('>') - open - 1));
  }
  return kernels;
}

}  // namespace gpudyno::tune
