// Finds a tone in 8-bit samples with libgpudyno. Usage: find_tone [cpu|cuda:N]
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <gpudyno/spectrum.hpp>
#include <numbers>
#include <vector>

namespace spectrum = gpudyno::spectrum;

int main(int argc, char** argv) try {
  constexpr double rate = 2.048e6;
  constexpr double tone = 250e3;
  constexpr std::size_t count = 8192;
  std::vector<std::int8_t> iq;
  for (std::size_t n = 0; n < count; ++n) {
    const double phase = 2 * std::numbers::pi * tone * static_cast<double>(n) / rate;
    iq.push_back(static_cast<std::int8_t>(100 * std::cos(phase)));
    iq.push_back(static_cast<std::int8_t>(100 * std::sin(phase)));
  }

  spectrum::Plan plan({.device = argc > 1 ? argv[1] : "cpu",
                       .format = spectrum::Format::cs8,
                       .length = 2048,
                       .window = spectrum::Window::hann});
  std::vector<spectrum::Spike> spikes(plan.rows(count));
  plan.run({iq.data(), count}, {.spikes = spikes});
  plan.wait();

  for (std::size_t row = 0; row < spikes.size(); ++row) {
    if (!spikes[row].found()) continue;
    const double hertz = spikes[row].bin * rate / static_cast<double>(plan.bins());
    std::printf("row %zu: %.0f Hz, %.0f times the mean\n", row, hertz, spikes[row].power);
  }
} catch (const gpudyno::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
