#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "core/format.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "tune/compile/build.hpp"
#include "tune/compile/host_reference.hpp"
#include "tune/compile/signature.hpp"
#include "tune/problem/files.hpp"

namespace gpudyno::tune {
namespace {

std::string mismatch(const std::string& argument, const std::string& parameter, bool wide = false) {
  return signature_mismatch({parse_operand(argument, {}, "", ".")}, {parameter}, wide);
}

TEST(Signature, AcceptsTheWaysInWhichKernelsTakeData) {
  EXPECT_EQ(mismatch("in c32 x[4]", "float2 const*"), "");
  EXPECT_EQ(mismatch("out f32 x[4]", "float4*"), "");
  EXPECT_EQ(mismatch("in f16 x[4]", "unsigned short const*"), "");
  EXPECT_EQ(mismatch("in bf16 x[4]", "__nv_bfloat162 const*"), "");
  EXPECT_EQ(mismatch("out f64 x[4]", "Particle*"), "");
  EXPECT_EQ(mismatch("u64 n = 1", "unsigned long long"), "");
  EXPECT_EQ(mismatch("out f16 x[4]", "double*", true), "");
  EXPECT_EQ(mismatch("out f32 x[4]", "float*", true), "");
}

TEST(Signature, NamesWhatDoesNotFit) {
  using testing::HasSubstr;
  EXPECT_THAT(mismatch("f32 a = 1", "double"), HasSubstr("is f32, not f64"));
  EXPECT_THAT(mismatch("in f16 x[4]", "__nv_bfloat16*"), HasSubstr("is f16, not bf16"));
  EXPECT_THAT(mismatch("i32 n = 1", "int*"), HasSubstr("is a scalar"));
  EXPECT_THAT(mismatch("out f32 x[4]", "float const*"), HasSubstr("is an output"));
  EXPECT_THAT(mismatch("out f16 x[4]", "float*", true), HasSubstr("double precision"));
}

TEST(Elements, EveryHalfSurvivesATripThroughDoubleAndTiesRoundToEven) {
  for (const char* name : {"f16", "bf16"}) {
    const NumberFormat format = element_type(name).format;
    for (u64 bits = 0; bits < 0xffff; ++bits) {
      const double number = number_of_bits(format, bits);
      const double next = number_of_bits(format, bits + 1);
      if (!std::isfinite(number) || !std::isfinite(next)) continue;
      ASSERT_EQ(bits_of_number(format, number), bits);
      ASSERT_EQ(bits_of_number(format, (number + next) / 2), bits + bits % 2);
    }
  }
  EXPECT_EQ(number_of_bits(element_type("f16").format, 0x7bff), 65504);
}

class Nvrtc : public testing::Test {
 protected:
  void SetUp() override {
    try {
      nvrtc_name(hopper);
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  const Spec hopper{.id = "cuda:0", .architecture = "sm_90"};
};

TEST_F(Nvrtc, TakesTheUsualStandardHeadersBesideTheToolkits) {
  const Recipe recipe{.source = "k.cu",
                      .text = R"(
#include <cstdint>
#include <stdint.h>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cuda_runtime.h>
#include <cuda/std/cstdint>
#include <cuda.h>
#include <limits>
#include <type_traits>
static_assert(std::is_same_v<std::int32_t, int> && std::numeric_limits<float>::digits == 24);
static_assert(INT64_MIN < 0 && UINT32_MAX + 1 == 0 && INT8_MAX == 127);
__global__ void k(float* y, std::uint16_t n) { *y = std::sqrt(M_PI) + FLT_MAX / n; }
)",
                      .kernels = {"k"}};
  const Build build = compile_by_nvrtc(recipe, hopper).build;
  ASSERT_EQ(build.error, "");
  EXPECT_THAT(build.kernels.at(0).parameters.value(),
              testing::ElementsAre("float*", "unsigned short"));
}

TEST_F(Nvrtc, TakesCubsUmbrellaHeader) {
  const Recipe recipe{.source = "k.cu", .text = R"(
#include <cub/cub.cuh>
#include <cstdint>
__global__ void k(float* y) { *y = cub::BlockReduce<float, 64>().Sum(y[threadIdx.x]); }
)"};
  EXPECT_EQ(compile_by_nvrtc(recipe, hopper).build.error, "");
}

TEST_F(Nvrtc, TakesHeadersWithAByteOrderMark) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(testing::TempDir()) / formatted("marked-{}", getpid());
  fs::create_directories(folder / "more");
  Recipe recipe{.source = folder / "k.cu",
                .text = "#include \"more/outer.h\"\n__global__ void k(real* y) { *y = GAIN; }",
                .include_folders = {folder},
                .kernels = {"k"}};
  for (const auto& [name, text] :
       {std::pair{"more/outer.h", "\xef\xbb\xbf#include \"inner.h\"\n#include \"plain.h\"\n"},
        std::pair{"more/inner.h", "\xef\xbb\xbftypedef double real;\n"},
        std::pair{"more/plain.h", "#define GAIN 2\n"}}) {
    std::ofstream(folder / name) << text;
    recipe.files[folder / name] = "";
  }
  const Build build = compile_by_nvrtc(recipe, hopper).build;
  fs::remove_all(folder);
  ASSERT_EQ(build.error, "");
  EXPECT_THAT(build.kernels.at(0).parameters.value(), testing::ElementsAre("double*"));
}

TEST_F(Nvrtc, AMacroCanSetAnUnrollFactor) {
  const auto binary = [&](const std::string& factor) {
    const std::string text = "#define U " + factor + R"(
__global__ void k(float* y, int n) {
#pragma unroll U
  for (int i = 0; i < n; ++i) y[i] *= i;
})";
    return compile_by_nvrtc({.source = "k.cu", .text = text, .kernels = {"k"}}, hopper).binary;
  };
  EXPECT_GT(binary("32").size(), binary("1").size());
}

TEST_F(Nvrtc, AMacroThatTheSourceOverridesIsAnError) {
  const Recipe recipe{.source = "k.cu", .text = "#define B 1\n#define B 2\n", .macros = {"B"}};
  EXPECT_THAT(compile_by_nvrtc(recipe, hopper).build.error, testing::HasSubstr("#ifndef B"));
}

TEST_F(Nvrtc, HostCodeGetsAdviceThatWorks) {
  const auto error = [&](const std::string& text) {
    return compile_by_nvrtc({.source = "k.cu", .text = text}, hopper).build.error;
  };
  for (const std::string host : {"#include <iostream>\n", "int main() {}\n"}) {
    EXPECT_THAT(error(host), testing::HasSubstr("between #ifndef __CUDACC_RTC__ and #endif"));
    EXPECT_THAT(error(host), testing::HasSubstr("nvcc, which is not installed"));
    EXPECT_EQ(error("#ifndef __CUDACC_RTC__\n" + host + "#endif\n"), "");
  }
  EXPECT_THAT(error("__global__ void k() { slip; }"), testing::StartsWith("k.cu(1): error"));
}

class Nvcc : public Nvrtc {
 protected:
  void SetUp() override {
    if (nvcc_name().empty()) GTEST_SKIP() << "nvcc is not installed";
    std::filesystem::create_directories(folder);
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder = testing::TempDir() + formatted("nvcc-{}", getpid());
};

TEST_F(Nvcc, StandsInWhereThereIsHostCode) {
  Recipe recipe{.source = "k.cu",
                .text = R"(
#include <string>
__constant__ float gains[2];
template <int N, class T> static __global__ void k(T* y, size_t n) { y[n] = N * gains[1]; }
int main() { return std::stoi("0"); }
)",
                .kernels = {"k<3, double>"},
                .symbols = {"gains"}};
  const Compiled compiled = compile_cuda(recipe, hopper, folder / "scratch");
  ASSERT_EQ(compiled.build.error, "");
  EXPECT_EQ(compiled.build.compiler, nvcc_name());
  const CompiledKernel& kernel = compiled.build.kernels.at(0);
  EXPECT_THAT(kernel.parameters.value(), testing::ElementsAre("double*", "unsigned long"));
  EXPECT_GT(kernel.resources.value().registers, 0);
  EXPECT_THAT(compiled.binary, testing::HasSubstr(".text." + kernel.name));
  EXPECT_THAT(compiled.build.symbols, testing::ElementsAre("gains"));
  EXPECT_TRUE(std::filesystem::is_empty(folder));

  recipe.text = "#include \"absent.h\"\n";
  EXPECT_THAT(compile_cuda(recipe, hopper, folder / "scratch").build.error,
              testing::ContainsRegex("in 'include'.*absent.h"));
}

TEST_F(Nvcc, AHostFunctionIsCalledWithItsOwnTypes) {
  std::ofstream(folder / "k.cu") << R"(
#include <cublas_v2.h>
#define n 7
void scale_cpu(float* y, const float* x, float gain, int count) {
  for (int i = 0; i < count - 1; ++i) y[i] = gain * x[i];
}
__global__ void k() {}
int main() { cublasCreate(nullptr); })";
  const TuningProblem problem = parse_problem({folder / "k.toml", R"toml(
source = "k.cu"
kernel = "k"
args = ["out f16 y[n]", "in bf16 x[n]", "f32 gain = 3"]
block = 1
grid = 1
size.n = 2
check.reference = "scale_cpu(y, x, gain, n)")toml"});
  const Compiled compiled =
      compile_cuda(host_recipe_for(problem, read_sources(problem), 0), hopper, folder / "scratch");
  ASSERT_EQ(compiled.build.error, "");
  std::ofstream(folder / "build") << "\n" << compiled.binary;
  const std::string poison(8, '\xff');
  std::vector<std::string> operands{
      poison + poison, "\xc0\x3f\xc0\x3f",
      problem.operands[2].element_of(problem.operands[2].contents, {})};
  HostReference({.file = folder / "build"}).call(operands, problem.bindings(0));
  double first = 0;
  std::memcpy(&first, operands[0].data(), sizeof first);
  EXPECT_EQ(first, 4.5);
  EXPECT_EQ(operands[0].substr(8), poison);
}

class CudaExample : public Nvrtc, public testing::WithParamInterface<std::string> {};

TEST_P(CudaExample, CompilesAndFitsItsProblem) {
  const std::string path = GPUDYNO_TUNE_EXAMPLES "/" + GetParam() + ".toml";
  const TuningProblem problem = parse_problem({path, read_file(path, MiB)});
  const std::vector<Configuration> valid = list_configurations(problem);
  for (const Configuration one : {valid.front(), valid.back()}) {
    const Compiled compiled =
        compile_by_nvrtc(recipe_for(problem, read_sources(problem), one), hopper);
    ASSERT_EQ(compiled.build.error, "");
    ASSERT_EQ(compiled.build.kernels.size(), 2U);
    for (std::size_t i = 0; i < 2; ++i) {
      const CompiledKernel& kernel = compiled.build.kernels[i];
      EXPECT_EQ(signature_mismatch(problem.operands, kernel.parameters.value(), i == 1), "");
      EXPECT_GT(kernel.resources.value().registers, 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Tune, CudaExample,
                         testing::Values("power", "reduction", "convolution", "matrix_product",
                                         "half_update"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace gpudyno::tune
