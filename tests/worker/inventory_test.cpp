#include "worker/inventory.hpp"

#include <gmock/gmock.h>

#include "tune/winners/store.hpp"

namespace gpudyno {
namespace {

using testing::ElementsAre;

const std::string nvidia_uuid = "0123abcd-0000-0000-0000-000000000000";

/// An NVIDIA GPU through both drivers, another maker's GPU, and the CPU through OpenCL.
Discovery mixed_machine(const std::string& backend) {
  if (backend == "cpu") return {{{.id = "cpu"}}};
  if (backend == "cuda") {
    return {{{.id = "cuda:0", .uuid = "GPU-" + nvidia_uuid, .gpu = true, .rated = {.memory = 3}}}};
  }
  return {{{.id = "opencl:0", .name = "NVIDIA H100", .uuid = nvidia_uuid, .gpu = true},
           {.id = "opencl:1", .name = "Radeon", .gpu = true},
           {.id = "opencl:2"}}};
}

std::vector<std::string> ids_of(const Inventory& inventory) {
  std::vector<std::string> ids;
  ids.reserve(inventory.devices.size());
  for (const Spec& spec : inventory.devices) ids.push_back(spec.id);
  return ids;
}

TEST(Inventories, ByDefaultEachPieceOfHardwareComesOnce) {
  EXPECT_THAT(ids_of(choose_devices(mixed_machine, {})), ElementsAre("cpu", "cuda:0", "opencl:1"));
}

TEST(Inventories, AGpuHiddenFromCudaStaysHidden) {
  const auto hidden = [](const std::string& backend) {
    return backend == "cuda" ? Discovery{{}, Problem{"no-visible-device"}} : mixed_machine(backend);
  };
  EXPECT_THAT(ids_of(choose_devices(hidden, {})), ElementsAre("cpu", "opencl:1"));
}

TEST(Inventories, AUuidNamesTheCudaViewInAnySpelling) {
  EXPECT_THAT(ids_of(choose_devices(mixed_machine, {"gpu-0123ABCD-0000-0000-0000-000000000000",
                                                    nvidia_uuid, "CUDA:0", "cpu"})),
              ElementsAre("cuda:0", "cpu"));
}

TEST(Inventories, OpenClTakesTheLimitsOfTheSameGpu) {
  const Inventory chosen = choose_devices(mixed_machine, {"opencl:0", "opencl:1"});
  EXPECT_EQ(chosen.devices[0].rated.memory, 3);
  EXPECT_EQ(chosen.devices[1].rated.memory, std::nullopt);
}

TEST(Inventories, AWinnerIsSavedAsALookupWillSeeItsDevice) {
  const auto with_drivers = [](const std::string& backend) {
    Discovery found = mixed_machine(backend);
    found.devices[0].driver = backend == "cuda" ? "580.1, CUDA 13.0" : "580.1";
    return found;
  };
  EXPECT_EQ(architecture_of(choose_devices(with_drivers, {"opencl:0"}).devices[0]),
            architecture_of(with_drivers("opencl").devices[0]));
}

TEST(Inventories, AMisspeltDeviceIsBadInputAndAMissingOneIsUnavailable) {
  const auto refused_as = [](Error::Kind kind) {
    return testing::Throws<Error>(testing::Property(&Error::kind, kind));
  };
  for (const char* id : {"", "gpu", "cuda", "cuda:", "cuda:-1", "cpu:0", "GPU-12"}) {
    EXPECT_THAT([&] { choose_devices(mixed_machine, {id}); }, refused_as(Error::Kind::input)) << id;
  }
  EXPECT_THAT([] { choose_devices(mixed_machine, {"cuda:1"}); },
              refused_as(Error::Kind::unavailable));
}

}  // namespace
}  // namespace gpudyno
