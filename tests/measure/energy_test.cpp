#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

#include "measure/joules.hpp"

namespace gpudyno {
namespace {

void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

TEST(Joules, ComeFromWholeStepsOfASlowCounter) {
  // Each run draws 3 J, and the counter hears of them twenty at a time.
  std::atomic<int> runs = 13;
  const auto counter = [&] { return 1e6 + 3 * (runs - runs % 20); };
  const std::optional<double> joules = joules_per_run(counter, [&] {
    nap();
    ++runs;
  });
  // Loosely, since a busy machine makes the runs uneven.
  EXPECT_GT(joules, 1);
  EXPECT_LT(joules, 9);
}

TEST(Joules, StayUnknownIfTheCounterStandsStillOrWraps) {
  EXPECT_FALSE(joules_per_run([] { return 5.0; }, nap));
  EXPECT_FALSE(joules_per_run([left = 1e6]() mutable { return --left; }, nap));
}

TEST(Joules, OfTheCpuAreThoseOfItsPackages) {
  std::string folder = testing::TempDir() + "powercapXXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  EXPECT_FALSE(energy_counter({.id = "cpu"}, folder));
  int zone = 0;
  for (const char* name : {"package-0", "psys", "package-1"}) {
    const std::string path = folder + "/intel-rapl:" + std::to_string(zone++);
    std::filesystem::create_directory(path);
    std::ofstream(path + "/name") << name << "\n";
    std::ofstream(path + "/energy_uj") << zone * 1'000'000 << "\n";
  }
  EXPECT_EQ(energy_counter({.id = "cpu"}, folder)(), 4);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace gpudyno
