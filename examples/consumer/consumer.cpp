// Finds a tone, and then shows how an error arrives. The argument is the device.
#include <cmath>
#include <cstdio>
#include <gpudyno/spectrum.hpp>
#include <vector>

int main(int count, char** arguments) {
  namespace spectrum = gpudyno::spectrum;
  std::vector<float> samples(1024);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = std::cos(i * 2 * M_PI * 100 / 1024);

  spectrum::Plan plan(
      {.device = count > 1 ? arguments[1] : "cpu", .format = spectrum::Format::rf32});
  std::vector<spectrum::Spike> spikes(1);
  plan.run({samples.data(), samples.size()}, {.spikes = spikes});
  plan.wait();
  std::printf("a tone in bin %u\n", spikes.front().bin);

  try {
    const spectrum::Plan empty({.length = 0});
  } catch (const gpudyno::Error& error) {
    std::printf("refused: %s\n", error.what());
  }
}
