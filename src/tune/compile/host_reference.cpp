#include "tune/compile/host_reference.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "core/format.hpp"
#include "gpudyno/error.hpp"
#include "tune/compile/compilers.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

// An array becomes a pointer to whatever numbers the function takes, and poison stays poison.
constexpr std::string_view host_array = R"(
#include <cstring>
#include <functional>
#include <memory>
#include <type_traits>
template <class gpudyno_To, class gpudyno_From>
void gpudyno_convert(gpudyno_To* to, const gpudyno_From* from, size_t count) {
  using gpudyno_Middle = std::conditional_t<std::is_arithmetic<gpudyno_From>::value, gpudyno_From, float>;
  gpudyno_From poison;
  std::memset((void*)&poison, 0xff, sizeof poison);
  for (size_t at = 0; at < count; ++at) {
    if (!std::is_integral<gpudyno_From>::value && !std::memcmp(from + at, &poison, sizeof poison)) {
      std::memset((void*)(to + at), 0xff, sizeof *to);
    } else {
      to[at] = gpudyno_To(gpudyno_Middle(from[at]));
    }
  }
}
template <class gpudyno_Stored, bool gpudyno_output>
struct gpudyno_Array {
  void* stored;
  size_t bytes;
  std::function<void()> finish;
  ~gpudyno_Array() { if (finish) finish(); }
  template <class gpudyno_Taken>
  operator gpudyno_Taken*() {
    using gpudyno_Number = std::remove_const_t<gpudyno_Taken>;
    if (std::is_same<gpudyno_Number, gpudyno_Stored>::value) return (gpudyno_Taken*)stored;
    const size_t count = bytes / sizeof(gpudyno_Stored);
    std::shared_ptr<gpudyno_Number[]> copy(new gpudyno_Number[count]);
    gpudyno_convert(copy.get(), (gpudyno_Stored*)stored, count);
    finish = [this, copy, count] {
      if (gpudyno_output) gpudyno_convert((gpudyno_Stored*)stored, copy.get(), count);
    };
    return copy.get();
  }
};
)";

/// Of one real or whole number.
std::string host_type(const ElementType& type) {
  const NumberFormat format = type.format;
  if (!type.is_real()) return formatted("{}int{}_t", format.is_signed != 0 ? "" : "u", format.bits);
  if (format.bits == 16) return type.name == "f16" ? "__half" : "__nv_bfloat16";
  return format.bits == 32 ? "float" : "double";
}

/// What stands for a name in the call, or nothing if it is not the problem's.
std::string host_expression(const TuningProblem& problem, std::string_view name) {
  for (const std::size_t i : problem.reference_arguments()) {
    const Operand& operand = problem.operands[i];
    if (operand.name != name || operand.role == Role::local) continue;
    if (operand.role == Role::scalar)
      return formatted("(*({}*)gpudyno_operands[{}])", host_type(operand.type), i);
    return formatted("(gpudyno_Array<{0}, {1}>{{gpudyno_operands[{2}], gpudyno_bytes[{2}]}})",
                     host_type(operand.is_output() ? widened(operand.type) : operand.type),
                     operand.is_output(), i);
  }
  const Scope scope = problem.scope();
  const std::size_t slot = std::ranges::find(scope, name, &Variable::name) - scope.begin();
  if (slot == scope.size() || !problem.bindings(0)[slot].is_number()) return "";
  return formatted("(({})gpudyno_bindings[{}])",
                   problem.bindings(0)[slot].is_integer() ? "long long" : "double", slot);
}

}  // namespace

Recipe host_recipe_for(const TuningProblem& problem, const Sources& sources,
                       Configuration configuration) {
  Recipe recipe = recipe_for(problem, sources, configuration);
  recipe.kernels.clear();
  recipe.symbols.clear();
  recipe.for_host = true;
  const std::string_view stated = problem.reference;
  std::string call;
  std::size_t copied = 0;
  for (const std::string_view word : words_of(stated)) {
    const std::string meaning = host_expression(problem, word);
    if (meaning.empty()) continue;
    const std::size_t at = word.data() - stated.data();
    call.append(stated, copied, at - copied).append(meaning);
    copied = at + word.size();
  }
  recipe.text += formatted(
      "#ifndef __CUDA_ARCH__\n#include <stdint.h>\n{}{}"
      "extern \"C\" void gpudyno_reference(void* const* gpudyno_operands, const size_t* "
      "gpudyno_bytes,\n"
      "                                   const double* gpudyno_bindings) {{\n"
      "#line 1 \"reference\"\n{};\n}}\n#endif\n",
      "#include <cuda_bf16.h>\n#include <cuda_fp16.h>", host_array, call.append(stated, copied));
  return recipe;
}

HostReference::HostReference(const Build& build) {
  // It stays open, since a second library under the same name would be taken for the first.
  const int file = memfd_create("reference", MFD_CLOEXEC);
  const std::string binary = read_binary(build);
  if (file < 0 || write(file, binary.data(), binary.size()) != std::ssize(binary)) {
    throw Error(Error::Kind::failure, "cannot load the reference: " + system_message(errno));
  }
  // Lazily, since the rest of the host code may call libraries that it was not linked with.
  void* library = dlopen(formatted("/proc/self/fd/{}", file).c_str(), RTLD_LAZY);
  if (library == nullptr) {
    refuse_input(formatted(
        "cannot load the host code ({}); name its libraries in 'flags', as -lNAME", dlerror()));
  }
  entry_ = reinterpret_cast<HostEntry*>(dlsym(library, "gpudyno_reference"));
}

void HostReference::call(std::vector<std::string>& operands, const Bindings& bindings) const {
  std::vector<void*> addresses;
  std::vector<std::size_t> bytes;
  for (std::string& operand : operands) {
    addresses.push_back(operand.data());
    bytes.push_back(operand.size());
  }
  std::vector<double> numbers(bindings.size());
  std::ranges::transform(bindings, numbers.begin(),
                         [](const Datum& one) { return one.is_number() ? one.real() : 0; });
  entry_(addresses.data(), bytes.data(), numbers.data());
}

}  // namespace gpudyno::tune
