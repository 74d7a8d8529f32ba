#include "core/output_file.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

namespace fs = std::filesystem;

class OutputFiles : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }

  [[nodiscard]] std::string contents() const {
    std::ifstream stream(file);
    return {std::istreambuf_iterator<char>(stream), {}};
  }
  [[nodiscard]] auto entries() const {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
  }

  fs::path folder = fs::path(testing::TempDir()) / ("gpudyno-output-" + std::to_string(getpid()));
  fs::path file = folder / "result.json";
};

TEST_F(OutputFiles, AnAbandonedOneLeavesTheOldFile) {
  write_whole_file(file, "old");
  OutputFile(file).write("half of the n");
  EXPECT_EQ(contents(), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(OutputFiles, AHeaderCanBeWrittenLast) {
  OutputFile output(file);
  output.write("?? rows");
  output.write_at(0, "12");
  output.write(".");
  output.commit();
  EXPECT_EQ(contents(), "12 rows.");
}

TEST_F(OutputFiles, ALinkIsWrittenThrough) {
  write_whole_file(file, "old");
  fs::create_symlink(file, folder / "link");
  write_whole_file(folder / "link", "new");
  EXPECT_EQ(contents(), "new");
}

TEST_F(OutputFiles, ProbingRefusesEarlyAndLeavesNothing) {
  require_writable(file);
  EXPECT_EQ(entries(), 0);
  for (const fs::path& bad : {folder, folder / "missing/a", folder / std::string(300, 'a'), {}}) {
    EXPECT_THROW(require_writable(bad), Error) << bad;
  }
}

TEST_F(OutputFiles, AFullDiskIsAnError) { EXPECT_THROW(write_whole_file("/dev/full", "x"), Error); }

}  // namespace
}  // namespace gpudyno
