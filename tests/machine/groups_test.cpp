// Each group on each back end, with so little memory that it is soon done.
#include <gmock/gmock.h>

#include "core/units.hpp"
#include "machine/benchmarks/sizes.hpp"
#include "machine/run/selection.hpp"
#include "support/devices.hpp"
#include "support/rationed_device.hpp"
#include "support/recorder.hpp"

namespace gpudyno {
namespace {

class Groups : public OnEachDevice {
 protected:
  std::vector<Measurement> run(const std::string& name, const std::vector<Spec>& gpus = {}) {
    RationedDevice small(*device);
    small.edited.largest_buffer_bytes = 4 * MiB;
    small.free = 80 * MiB;
    small.pinnable = 3 * MiB;
    const Catalog groups = catalog();
    const auto [group, benchmarks] = select_benchmarks(groups, {name}, false).front();
    Recorder recorder;
    Bench bench(small, {benchmarks, benchmarks, true, gpus}, recorder);
    group->run(bench);
    for (const Measurement& one : recorder.measurements) {
      EXPECT_THAT(one.status, testing::AnyOf(Status::ok, Status::skipped))
          << to_string(one.subject) << ": " << one.reason;
    }
    return recorder.measurements;
  }

  static auto count_ok(const std::vector<Measurement>& all, const std::string& start) {
    return std::ranges::count_if(all, [&](const Measurement& one) {
      return one.status == Status::ok && one.error && to_string(one.subject).starts_with(start);
    });
  }
};
GPUDYNO_ON_EACH_DEVICE(Groups);

TEST_P(Groups, Memory) {
  const auto all = run("memory");
  for (const std::string name :
       {"read", "write", "copy vector", "copy driver", "scale", "add", "triad"}) {
    EXPECT_EQ(count_ok(all, "memory." + name), 1) << name;
  }
  EXPECT_EQ(count_ok(all, "memory.cache"), 5);
  EXPECT_EQ(count_ok(all, "memory.latency"), 5);
}

TEST_P(Groups, Arithmetic) {
  const auto all = run("arithmetic");
  EXPECT_EQ(count_ok(all, "arithmetic.fma"), 2);
  EXPECT_EQ(count_ok(all, "arithmetic.integer"), 1);
  EXPECT_EQ(count_ok(all, "arithmetic.launch waited"), 1);
  EXPECT_GE(count_ok(all, "arithmetic.half"), device->spec().is_cuda() ? 1 : 0);
}

TEST_P(Groups, PowerSpectrum) {
  const auto all = run("powerspectrum");
  EXPECT_EQ(all.size(), device->spec().is_cpu() ? 5 : 25);
  EXPECT_EQ(std::ranges::count(all, true, &Measurement::headline), 1);
  for (const std::string variant : {"plain", "fma", "split", "wide"}) {
    EXPECT_GE(count_ok(all, "powerspectrum.kernel " + variant), 1) << variant;
  }
}

TEST_P(Groups, TransfersFitASmallAllowanceOfPinnedMemory) {
  const auto all = run("transfer");
  EXPECT_EQ(count_ok(all, "transfer.upload pinned bytes=8"), 1);
  EXPECT_EQ(count_ok(all, "transfer.download pinned bytes=2097152"), 1);
  EXPECT_EQ(count_ok(all, "transfer.download pinned bytes=16777216"), 0);
  EXPECT_EQ(count_ok(all, "transfer.download pageable bytes=16777216"), 1);
  EXPECT_EQ(count_ok(all, "transfer.duplex"), 1);
  EXPECT_EQ(count_ok(all, "transfer.upload staged bytes=2097152"), 1);
  EXPECT_EQ(std::ranges::count(all, true, &Measurement::headline), 6);
}

TEST_P(Groups, SeveralGpus) {
  if (device->spec().is_cpu()) GTEST_SKIP() << "the CPU is no GPU";
  // With only one GPU, a second spelling of its number stands in for another.
  std::vector<Spec> gpus = discover(GetParam()).devices;
  if (gpus.size() == 1) gpus.emplace_back(gpus.front()).id += "0";
  EXPECT_EQ(count_ok(run("transfer.together", gpus), "transfer.together"), 2);
  EXPECT_EQ(count_ok(run("transfer.peer", gpus), "transfer.peer"),
            device->spec().is_cuda() ? gpus.size() - 1 : 0);
}

TEST_P(Groups, PortableProbes) {
  if (device->spec().is_cpu()) GTEST_SKIP() << "the probes are kernels for GPUs";
  EXPECT_EQ(count_ok(run("access"), "access"), 66);
  const auto precision = run("precision");
  EXPECT_EQ(count_ok(precision, "precision.intensity f32"), 10);
  EXPECT_GE(count_ok(precision, "precision.sum paired"), 2);
  EXPECT_GE(count_ok(precision, "precision.stepping compensated"), 2);
}

TEST_P(Groups, CudaProbes) {
  if (!device->spec().is_cuda()) GTEST_SKIP() << "these probes need CUDA";
  EXPECT_EQ(count_ok(run("atomics"), "atomics"), 144);
  EXPECT_EQ(count_ok(run("warp"), "warp"), 20);
  EXPECT_EQ(count_ok(run("registers"), "registers"), 33);
}

TEST(Arrays, FitTheFreeMemoryAndStayLargerThanTheCache) {
  const auto cpu = open_device("cpu");
  RationedDevice gpu(*cpu);
  gpu.edited = {.id = "cuda:0", .memory_bytes = 80 * GiB, .last_cache_bytes = 50 * MiB};
  gpu.free = 500 * MiB;
  EXPECT_EQ(allocate_arrays(gpu, 3).back().bytes(), 144 * MiB);
  gpu.free = 200 * MiB;
  EXPECT_THAT([&] { allocate_arrays(gpu, 3); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("only 200 MiB of 80 GiB is free")));
}

}  // namespace
}  // namespace gpudyno
