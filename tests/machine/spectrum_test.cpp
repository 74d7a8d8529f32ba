#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "machine/benchmarks/spectrum/drifts.hpp"
#include "machine/benchmarks/spectrum/gpu.hpp"
#include "machine/benchmarks/spectrum/pulses.hpp"
#include "machine/benchmarks/spectrum/workload.hpp"
#include "support/devices.hpp"

namespace gpudyno {
namespace {

using testing::HasSubstr;

class SpectrumGroup : public OnEachDevice, public Observer {
 protected:
  static constexpr std::size_t samples = std::size_t{1} << 19;

  void running(const Case* /*current*/) override {}
  void record(const Measurement& /*measurement*/) override {}

  /// The fault that the check finds once `spoil` has changed a value of a right result.
  template <typename T>
  static std::string fault_after(Bench& bench, const SpectrumWorkload& workload, T* value,
                                 const std::function<void(T&)>& spoil) {
    spectrum::Plan plan(workload.options());
    plan.run(workload.input(), workload.output(), bench.queue().native());
    const Span span{value, 0, sizeof(T)};
    T changed = read_back<T>(bench.queue(), span).front();
    spoil(changed);
    bench.queue().upload(span, &changed);
    return workload.check(workload.output()).fault;
  }
};

TEST_P(SpectrumGroup, ChecksCatchOneWrongValue) {
  Bench bench(*device, {}, *this);
  const SpectrumWorkload workload(bench, 1024, samples);
  float* powers = workload.output().spectra.data();
  spectrum::Spike* spikes = workload.output().spikes.data();
  const auto power_fault = [&](std::size_t index, const std::function<void(float&)>& spoil) {
    return fault_after(bench, workload, powers + index, spoil);
  };
  const auto spike_fault = [&](std::size_t row,
                               const std::function<void(spectrum::Spike&)>& spoil) {
    return fault_after(bench, workload, spikes + row, spoil);
  };
  EXPECT_EQ(power_fault(0, [](float&) {}), "");
  EXPECT_THAT(power_fault(1500, [](float& power) { power = std::nanf(""); }), HasSubstr("energy"));
  EXPECT_THAT(power_fault(1500, [](float& power) { power += 100; }), HasSubstr("energy"));
  EXPECT_THAT(power_fault(7, [](float& power) { power += 2; }), HasSubstr("element 7 is"));
  EXPECT_THAT(spike_fault(1, [](auto& spike) { ++spike.bin; }), HasSubstr("row 1 has a tone"));
  EXPECT_THAT(spike_fault(0, [](auto& spike) { spike.power *= 1.0001F; }), HasSubstr("ULP"));
  workload.poison();
  EXPECT_FALSE(workload.check({.spectra = workload.output().spectra}).right());
  EXPECT_FALSE(workload.check({.spikes = workload.output().spikes}).right());
}

TEST_P(SpectrumGroup, ScreenCheckCatchesAWrongBinOrPower) {
  Bench bench(*device, {}, *this);
  const SpectrumWorkload workload(bench, 1024, samples);
  const auto fault = [&](const std::function<void(spectrum::Spike&)>& spoil) {
    fault_after(bench, workload, workload.output().spikes.data(), spoil);
    return workload.check_screened().fault;
  };
  EXPECT_EQ(fault([](auto&) {}), "");
  EXPECT_THAT(fault([](auto& spike) { ++spike.bin; }), HasSubstr("row 0 has a tone"));
  EXPECT_THAT(fault([](auto& spike) { spike.power *= 4; }), HasSubstr("times the noise"));
  workload.poison();
  EXPECT_FALSE(workload.check_screened().right());
}

TEST_P(SpectrumGroup, CufftVariantsAreRight) {
  if (!device->spec().is_cuda()) GTEST_SKIP() << "cuFFT needs a GPU";
  Bench bench(*device, {}, *this);
  for (const std::size_t length : {8U, 1024U, 32768U}) {
    const SpectrumWorkload workload(bench, length, 8 * samples);
    for (const auto make : {cufft_pipeline, cufft_chunked_pipeline}) {
      const SpectrumPipeline pipeline =
          make(bench, {workload.options(), workload.input(), workload.output()});
      workload.poison();
      pipeline();
      EXPECT_EQ(workload.check(workload.output()).fault, "") << length;
    }
  }
}

TEST_P(SpectrumGroup, SweepCheckCatchesOneWrongSpike) {
  Bench bench(*device, {}, *this);
  const DriftWorkload workload(bench, 1024, 21);
  std::vector<spectrum::Spike> right;
  const auto collect = [&](std::size_t /*lane*/, std::span<const spectrum::Hit> hits) {
    for (const spectrum::Hit& hit : hits) right.push_back({hit.bin, hit.power});
  };
  spectrum::Sweep(workload.options(), {.spikes = collect})
      .add({workload.input().pointer(), 8 * 1024});
  const auto fault_with = [&](std::size_t item, spectrum::Spike spike) {
    std::vector<spectrum::Spike> spikes = right;
    spikes.at(item) = spike;
    return workload.check(spikes).fault;
  };
  EXPECT_EQ(fault_with(0, right.at(0)), "");
  EXPECT_THAT(fault_with(30, {}), HasSubstr("number of spikes"));
  EXPECT_THAT(fault_with(25, {7, right[25].power}), HasSubstr("row 1 has a tone"));
  EXPECT_THAT(fault_with(0, {right[0].bin, right[0].power * 1.0001F}), HasSubstr("ULP"));
}

TEST_P(SpectrumGroup, PulseCheckCatchesOneWrongPulse) {
  Bench bench(*device, {}, *this);
  const PulseWorkload workload(bench, 100, 256);
  spectrum::make_kernels(*device, bench.queue())->fold(workload.job());
  const auto fault_with = [&](std::size_t bin, const std::function<void(spectrum::Hit&)>& spoil) {
    std::vector<spectrum::Hit> pulses = workload.pulses();
    spoil(pulses[bin]);
    return workload.check(pulses).fault;
  };
  EXPECT_EQ(fault_with(0, [](auto&) {}), "");
  EXPECT_THAT(fault_with(1, [](auto& hit) { hit = {}; }), HasSubstr("no pulse"));
  EXPECT_THAT(fault_with(0, [](auto& hit) { hit.period_rows *= 2; }), HasSubstr("not every"));
  EXPECT_THAT(fault_with(255, [](auto& hit) { hit.score *= 1.0001F; }), HasSubstr("ULP"));
  workload.poison();
  EXPECT_FALSE(workload.check(workload.pulses()).right());
}

INSTANTIATE_TEST_SUITE_P(On, SpectrumGroup, testing::Values("cpu", "cuda"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace gpudyno
