#include <gmock/gmock.h>
#include <unistd.h>

#include "core/output_file.hpp"
#include "gpudyno/tuned.hpp"
#include "tune/winners/store.hpp"

namespace gpudyno {
namespace {

class Winners : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(folder);
    write_whole_file(source, "text");
    save("H100", 1000, "32");
    save("H100", 1e6, "64");
    save("H100", 1e6, "128");
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  void save(const std::string& device, double n, const std::string& block) const {
    save_winner(file, {.kernel = "power",
                       .device = device,
                       .size = {{"n", n}},
                       .compiler = "NVRTC 13.0",
                       .architecture = "sm_90",
                       .files = {{source, digest_of("text")}},
                       .variant = "power_strided",
                       .parameters = {{"BLOCK", block}},
                       .macro_flags = {"-DBLOCK=" + block}});
  }

  [[nodiscard]] std::string found(const std::string& device, const std::string& architecture,
                                  double n, const std::string& compiler = "") const {
    const Tuned tuned =
        find_tuned({"power", device, architecture, {{"n", n}}, {{"BLOCK", "256"}}, compiler, file});
    return tuned.flags.at(0) + " " + describe(tuned.match);
  }

  std::string folder = testing::TempDir() + "winners-" + std::to_string(getpid());
  std::string source = folder + "/power.cu";
  std::string file = folder + "/winners.json";
};

TEST_F(Winners, TheClosestIsFoundAndSaysHowCloseItIs) {
  save("GH200", 50'000, "512");
  EXPECT_EQ(read_winners(file).size(), 3U);
  EXPECT_EQ(found("H100", "sm_90", 1e6), "-DBLOCK=128 exact");
  EXPECT_EQ(found("H100", "sm_90", 50'000), "-DBLOCK=128 nearest size");
  EXPECT_EQ(found("H200", "sm_90", 900), "-DBLOCK=32 same architecture");
  EXPECT_EQ(found("A100", "sm_80", 1e6), "-DBLOCK=256 default");
}

TEST_F(Winners, AnotherCompilerOrAChangedSourceDoesNotFit) {
  EXPECT_EQ(found("H100", "sm_90", 1e6, "NVRTC 12.4"), "-DBLOCK=256 default");
  write_whole_file(source, "other text");
  EXPECT_EQ(found("H100", "sm_90", 1e6), "-DBLOCK=256 default");
  std::filesystem::remove(source);
  EXPECT_EQ(found("H100", "sm_90", 1e6, "NVRTC 13.0"), "-DBLOCK=128 exact");
}

TEST_F(Winners, ProblemsWhoseKernelsShareANameAreToldApart) {
  const auto save_axpy = [&](const char* path, const char* flag, const char* parameter) {
    save_winner(file, {.kernel = "axpy",
                       .device = "H100",
                       .source = path,
                       .flags = {flag},
                       .variant = "axpy",
                       .parameters = {{parameter, "32"}}});
  };
  save_axpy("/blas/axpy.cu", "-DT=float", "BLOCK");
  save_axpy("/blas/axpy.cu", "-DT=double", "BLOCK");
  save_axpy("/other/saxpy.cu", "-DOTHER", "GROUP");
  const auto first_flag = [&](TunedQuery query) {
    query.kernel = "axpy";
    query.device = "H100";
    query.file = file;
    const Tuned tuned = find_tuned(query);
    return tuned.flags.at(0) + " " + describe(tuned.match);
  };
  EXPECT_EQ(first_flag({}), "-DOTHER exact");
  EXPECT_EQ(first_flag({.defaults = {{"BLOCK", "8"}}}), "-DT=double exact");
  EXPECT_EQ(first_flag({.source = "axpy.cu"}), "-DT=double exact");
  EXPECT_EQ(first_flag({.flags = {"-DT=float"}}), "-DT=float exact");
  EXPECT_EQ(first_flag({.flags = {"-DT=half"}}), "-DT=half default");
}

TEST_F(Winners, NoneIsHandedOutBeyondWhatItIsValidFor) {
  const std::string problem = folder + "/power.toml";
  const std::string data = folder + "/x.npy";
  const auto write_problem = [&](const std::string& size, const std::string& width) {
    const std::string text = "# Of " + size + "\n[size]\nn = " + size + "\n[tune]\nW = " + width;
    write_whole_file(problem, text);
    return outline_digest(text);
  };
  write_whole_file(data, "numbers");
  Winner winner{.kernel = "power",
                .device = "T4",
                .size = {{"n", 1024}, {"halves", 512}},
                .data_files = {{data, digest_of("numbers")}},
                .problem = problem,
                .problem_outline = write_problem("1024", "8"),
                .validity = SizeValidity{.where = {"n % W == 0", "halves < 10**6"},
                                         .formulas = {"halves=n // 2"},
                                         .settings = {{"W", std::int64_t{8}}},
                                         .right_at = {{{"n", 1032}}, {{"n", 384}}},
                                         .wrong_at = {{{"n", 8}}}},
                .parameters = {{"BLOCK", "8"}},
                .macro_flags = {"-DBLOCK=8"}};
  const auto fits = [&](double n) { return found("T4", "", n) != "-DBLOCK=256 default"; };
  save_winner(file, winner);
  EXPECT_TRUE(fits(4096));
  for (const double n : {100003.0, 4e6, 8.0, 16.0}) EXPECT_FALSE(fits(n)) << n;

  winner.validity.value().wrong_at.push_back({{"n", 1040}});
  save_winner(file, winner);
  EXPECT_FALSE(fits(4096));
  EXPECT_TRUE(fits(1032));

  write_problem("2048", "8");
  EXPECT_TRUE(fits(1024));
  write_problem("1024", "4");
  EXPECT_FALSE(fits(1024));
  write_problem("1024", "8");
  write_whole_file(data, "other numbers");
  EXPECT_FALSE(fits(1024));
}

TEST_F(Winners, EachProblemFileKeepsItsOwn) {
  for (const std::string name : {"old", "new"}) {
    save_winner(file,
                {.kernel = "k", .device = "T4", .problem = "/" + name + ".toml", .variant = name});
  }
  const auto variant = [&](const std::string& problem) {
    return find_tuned({.kernel = "k", .device = "T4", .file = file, .problem = problem}).kernel;
  };
  EXPECT_EQ(variant("") + variant("old.toml") + variant("other.toml"), "newoldk");
}

TEST_F(Winners, AFileOfSchemaOneOpensWhole) {
  const std::filesystem::path stored = GPUDYNO_STORED "/winners-1.json";
  std::filesystem::remove(file);
  save_winner(file, read_winners(stored).at(0));
  EXPECT_EQ(std::filesystem::file_size(file), std::filesystem::file_size(stored));
  const Tuned tuned = find_tuned({.kernel = "vector_add",
                                  .device = "pthread-haswell-AMD EPYC",
                                  .size = {{"n", 65536}},
                                  .file = file});
  EXPECT_EQ(tuned.flags.at(0) + " " + describe(tuned.match), "-DGROUP=64 exact");
}

TEST_F(Winners, AStoredWinnerKeepsItsTrialsAndSizes) {
  const std::filesystem::path stored = GPUDYNO_STORED "/winners-1-trials.json";
  std::filesystem::remove(file);
  const Winner winner = read_winners(stored).at(0);
  EXPECT_EQ(winner.trials.size(), 5U);
  EXPECT_EQ(winner.validity.value_or(SizeValidity{}).right_at.size(), 4U);
  save_winner(file, winner);
  EXPECT_EQ(std::filesystem::file_size(file), std::filesystem::file_size(stored));
}

TEST_F(Winners, ADamagedFileIsNeitherUsedNorOverwritten) {
  write_whole_file(file, "{");
  EXPECT_THROW(void(found("H100", "sm_90", 1)), Error);
  EXPECT_THROW(save("H100", 1, "32"), Error);
  EXPECT_EQ(std::filesystem::file_size(file), 1U);
}

}  // namespace
}  // namespace gpudyno
