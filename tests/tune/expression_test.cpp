#include "tune/problem/expression/expression.hpp"

#include <gmock/gmock.h>

#include <random>

#include "gpudyno/error.hpp"
#include "tune/problem/problem.hpp"

namespace gpudyno::tune {
namespace {

std::string spelled(const Datum& datum) {
  if (!datum.is_list()) return datum.spelling();
  std::string text;
  for (const Datum& item : datum.items()) text += (text.empty() ? "" : ", ") + spelled(item);
  return "[" + text + "]";
}

/// The value with n = 7, or the message.
std::string outcome_of(const std::string& text) {
  try {
    return spelled(Expression(text, {{"n"}}, "here").evaluate({std::int64_t{7}}));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Expression, MeansWhatItDoesInPython) {
  const std::map<std::string, std::string> python{
      {"-n // 2", "-4"},
      {"n % -3", "-2"},
      {"-7.5 % 2", "0.5"},
      {"n / 2", "3.5"},
      {"-2**2", "-4"},
      {"2**3**2", "512"},
      {"2**-1", "0.5"},
      {"2**62 + 1", "4611686018427387905"},
      {"1 << n + 1 | 3 & 2", "258"},
      {"1 < n <= 7 != 8", "1"},
      {"3 > 2 > 2", "0"},
      {"0 or n and 5", "5"},
      {"n == 7 or 1 // 0", "1"},
      {"not n in [1, 7]", "0"},
      {"1 if n % 2 == 0 else 2 if n > 9 else 3", "3"},
      {"[2**i for i in range(5) if i != 2]", "[1, 2, 8, 16]"},
      {"[a * b for a in (1, 2) for b in range(a, 3)]", "[1, 2, 4]"},
      {"[1] + list(range(n, 0, -3)) * 2", "[1, 7, 4, 1, 7, 4, 1]"},
      {"sum(i for i in range(n)) + max(1, n) + [4, 5][-1]", "33"},
      {"round(2.5) + ceil_div(n, 2)", "6"},
      {"'a' < 'b'", "1"}};
  for (const auto& [text, value] : python) EXPECT_EQ(outcome_of(text), value) << text;
}

TEST(Expression, MaxOfAParameterIsItsLargestValue) {
  const Datum three = std::int64_t{3};
  const Scope scope{{"one", std::vector(1, three)}, {"two", {three, std::int64_t{50}}}};
  EXPECT_EQ(Expression("max(one) + max(two) + max(two, 4)", scope, "").integer({three, three}), 57);
}

TEST(Expression, RefusesWhatHasNoValueOrWouldNotEnd) {
  const std::map<std::string, std::string> causes{
      {"1 % (n - 7)", "with n=7: division by zero"},
      {"2**63", "overflow"},
      {"(-2**62 * 2) // -1", "overflow"},
      {"9**9**9", "overflow"},
      {"1 << 63", "overflow"},
      {"1e308 * 10", "overflow"},
      {"range(10**12)", "a list has over"},
      {"[0] * 10**12", "a list has over"},
      {"[] * 10**18", "steps"},
      {"[0 for a in range(9999) for b in range(9999) if 0]", "steps"},
      {std::string(5000, '-') + "1", "nested"},
      {std::string(5000, '['), "nested"},
      {"__import__('os')", "no function"},
      {"n.real", "cannot go on"}};
  for (const auto& [text, cause] : causes) {
    EXPECT_THAT(outcome_of(text), testing::HasSubstr(cause)) << text.substr(0, 60);
  }
}

/// Feeds `parse` the seeds with a few pieces put in or cut out. It may only refuse or succeed.
void fuzz(const std::vector<std::string>& seeds, const std::function<void(std::string)>& parse) {
  const std::vector<std::string> pieces{
      "(",       ")",    "[",  "]",      ",",    "-",      "**",    "//",
      "<<",      " in ", "=",  " if ",   "'",    " else ", " for ", " not",
      "n",       "0",    "-1", "1e308",  ".",    " ",      "max(",  "c64",
      "normal(", "\xff", "\n", "range(", "out ", "\"",     "{",     "9223372036854775807"};
  std::mt19937 random(1);
  int accepted = 0;
  constexpr int tries = 4000;
  for (int i = 0; i < tries; ++i) {
    std::string text = seeds[random() % seeds.size()];
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      text.replace(random() % (text.size() + 1), random() % 3,
                   random() % 4 == 0 ? "" : pieces[random() % pieces.size()]);
    }
    try {
      parse(text);
      ++accepted;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), Error::Kind::input) << text;
      ASSERT_THAT(error.what(), testing::StartsWith("here")) << text;
    }
  }
  EXPECT_GT(accepted, tries / 200);
  EXPECT_LT(accepted, tries);
}

TEST(Fuzz, Expressions) {
  fuzz({"ceil_div(n, 4) * 2**3 - n % 3", "[2**i for i in range(n) if i != 2][-1]",
        "1 < n <= 9 and not n in (1, 2) or 'a'", "max(n, 3) if n else min([1.5, 2]) << 2"},
       [](const std::string& text) {
         void(Expression(text, {{"n"}}, "here").evaluate({std::int64_t{7}}));
       });
}

TEST(Fuzz, Arguments) {
  fuzz({"in c32 signal[n, 2][3] = normal(0, 1)", "inout u8 y[n] = 200", "f16 rate = -0.1", "i32 n",
        "in f32 x[n] = 'x.npy'"},
       [](const std::string& text) {
         const Operand operand = parse_operand(text, {{"n"}}, "here", ".");
         const Bindings bindings{std::int64_t{7}};
         EXPECT_GT(operand.elements(bindings), 0U);
         if (operand.contents.kind != Contents::Kind::value) return;
         EXPECT_EQ(operand.element_of(operand.contents, bindings).size(), operand.type.bytes());
       });
}

TEST(Fuzz, ProblemFiles) {
  fuzz({R"(source = "k.cu"
kernel = "k"
args = ["out f32 y[n]", "i32 n"]
block = "B"
grid = ["n // B", 2]
where = "B < 9"
size.n = 64
tune.B = [1, 2]
check = { reference = "r", scale = "rms", also = { n = [3] } })",
        R"({"ConfigurationSpace": {"TuningParameters": [{"Name": "B", "Values": "[1, 2]"}]},
"KernelSpecification": {"Language": "CUDA", "KernelName": "k", "KernelFile": "k.cu",
"LocalSize": {"X": "B"}, "ProblemSize": [64], "Arguments": [{"Type": "float", "Size": 64,
"MemoryType": "Vector"}]}})"},
       [](const std::string& text) {
         EXPECT_FALSE(list_configurations(parse_problem({"here", text})).empty());
       });
}

}  // namespace
}  // namespace gpudyno::tune
