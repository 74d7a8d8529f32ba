#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "gpudyno/spectrum.hpp"

namespace gpudyno::spectrum {

/// Runs a suite on "cpu", "cuda" and "portable", and skips the last two without a GPU.
class OnEachPath : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  /// `options`, for the path under test.
  static Options here(Options options);
};

/// Uniform noise over the format's whole range, or for floats over [-1, 1).
std::vector<std::byte> noise(Format format, std::size_t samples, std::uint32_t seed = 1);

/// Adds a tone to one transform's complex floats.
void plant_tone(std::vector<std::byte>& samples, std::size_t first, std::size_t length,
                std::size_t bin, double amplitude);

struct Rows {
  std::vector<float> spectra;
  std::vector<Spike> spikes;
};

/// Outputs for so many rows, poisoned.
Rows poisoned_rows(const Plan& plan, std::size_t rows);
Rows compute(Plan& plan, const std::vector<std::byte>& samples);

/// Compares every `stride`th row, and the last, with the reference.
testing::AssertionResult matches_reference(const Plan& plan, const std::vector<std::byte>& samples,
                                           const Rows& rows, std::size_t stride = 1);
testing::AssertionResult identical(const Rows& a, const Rows& b);

}  // namespace gpudyno::spectrum

#define GPUDYNO_ON_EACH_PATH(Suite)                                               \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "cuda", "portable"), \
                           [](const auto& test) { return test.param; })
