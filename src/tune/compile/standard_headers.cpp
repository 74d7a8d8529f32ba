#include "tune/compile/standard_headers.hpp"

#include <map>

#include <cstdint>

#include "core/format.hpp"

namespace gpudyno::tune {
namespace {

std::string integer_header() {
  // As libcu++ declares them under NVRTC, so that both can be included.
  const std::map<int, const char*> types{
      {8, "char"}, {16, "short"}, {32, "int"}, {64, "long long"}};
  std::string text = "typedef long long intptr_t;\ntypedef unsigned long long uintptr_t;\n";
  for (const auto& [bits, type] : types) {
    text += formatted(
        "typedef signed {1} int{0}_t;\ntypedef unsigned {1} uint{0}_t;\n"
        "namespace std {{ using ::int{0}_t; using ::uint{0}_t; }}\n"
        "#define INT{0}_MAX {2}\n#define INT{0}_MIN (-{2} - 1)\n#define UINT{0}_MAX {3}{4}\n",
        bits, type, UINT64_MAX >> (65 - bits), UINT64_MAX >> (64 - bits), bits >= 32 ? "U" : "");
  }
  return text + "namespace std { using ::size_t; using ::intptr_t; using ::uintptr_t; }\n";
}

constexpr const char* math_header = R"(
#define M_E 2.718281828459045
#define M_PI 3.141592653589793
#define M_SQRT2 1.4142135623730951
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
namespace std {
using ::abs; using ::ceil; using ::cos; using ::exp; using ::fabs; using ::floor; using ::fma;
using ::fmax; using ::fmin; using ::log; using ::pow; using ::sin; using ::sqrt; using ::tanh;
}
)";

constexpr const char* float_header = R"(
#define FLT_MIN 1.17549435e-38F
#define FLT_MAX 3.40282347e+38F
#define FLT_EPSILON 1.19209290e-7F
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e+308
#define DBL_EPSILON 2.2204460492503131e-16
)";

constexpr const char* limits_header = R"(
#define CHAR_BIT 8
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
)";

/// CUB's own umbrella also brings its host functions, which NVRTC refuses.
std::string cub_header() {
  std::string text;
  for (const char* part : {"adjacent_difference", "discontinuity", "exchange", "histogram", "load",
                           "merge_sort", "radix_sort", "reduce", "scan", "store"}) {
    text += formatted("#include <cub/block/block_{}.cuh>\n", part);
  }
  for (const char* part : {"exchange", "load", "merge_sort", "reduce", "scan", "store"})
    text += formatted("#include <cub/warp/warp_{}.cuh>\n", part);
  return text;
}

}  // namespace

std::vector<Header> standard_headers() {
  // printf, assert, malloc and memcpy are built in.
  const std::vector<Header> parts{
      {"stdint", integer_header()},
      {"math", math_header},
      {"float", float_header},
      {"limits", limits_header},
      {"stddef", "namespace std { using ::size_t; using ::ptrdiff_t; }"},
      {"assert"},
      {"stdio"},
      {"stdlib"},
      {"string"}};
  std::vector<Header> headers{{"cub/cub.cuh", cub_header()}, {"cuda.h"}};
  for (const char* name : {"limits", "type_traits"}) {
    headers.push_back(
        {name, formatted("#include <cuda/std/{}>\nnamespace std {{ using namespace cuda::std; }}\n",
                         name)});
  }
  for (const auto& [stem, text] : parts) {
    headers.push_back({stem + ".h", "#pragma once\n" + text + "\n"});
    headers.push_back({"c" + stem, formatted("#include <{}.h>\n", stem)});
  }
  return headers;
}

}  // namespace gpudyno::tune
