// What Linux shows of a node, in a folder that stands for the root.
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "device/absent_gpus.hpp"
#include "device/cuda_libraries.hpp"
#include "device/nvml.hpp"
#include "device/pcie_path.hpp"

namespace gpudyno {
namespace {

class Node : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::filesystem::path& name, const std::string& text) const {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << "\n";
  }

  /// Puts a function below the last one. Speeds are in GT/s.
  void attach(const std::string& address, const std::string& best_speed, int best_width,
              const std::string& speed, int width) {
    lowest /= address;
    write(lowest / "max_link_speed", best_speed + " GT/s PCIe");
    write(lowest / "max_link_width", std::to_string(best_width));
    write(lowest / "current_link_speed", speed + " GT/s PCIe");
    write(lowest / "current_link_width", std::to_string(width));
    std::filesystem::create_directories(root / "sys/bus/pci/devices");
    std::filesystem::create_directory_symlink(root / lowest,
                                              root / "sys/bus/pci/devices" / address);
  }

  void bind(const std::string& address, int minor, bool granted = true) const {
    write(
        "proc/driver/nvidia/gpus/" + address + "/information",
        "Model: \t\t Unknown\nDevice Minor: \t " + std::to_string(minor) + "\nGPU Excluded:\t No");
    if (granted) write("dev/nvidia" + std::to_string(minor), "");
  }

  /// CUDA shows the first GPU, and NVML all but the third.
  [[nodiscard]] std::vector<std::string> absent(const std::optional<std::string>& visible,
                                                bool mig = false) const {
    const GpuViews views{{{.pci_address = "0000:01:00.0"}},
                         visible,
                         [](const std::string& address) { return address != "0000:03:00.0"; },
                         [=](const std::string&) { return mig; }};
    std::vector<std::string> addresses;
    for (const Problem& problem : absent_gpus(views, root))
      addresses.push_back(problem.message.substr(problem.message.find("0000:") + 5, 2));
    return addresses;
  }

  std::filesystem::path root = testing::TempDir() + "gpudyno-node-" + std::to_string(getpid());
  std::filesystem::path lowest = "sys/devices/pci0000:00";
};

TEST_F(Node, BothEndsOfEachLinkAreRead) {
  attach("0000:00:01.0", "16.0", 8, "16.0", 8);
  attach("0000:01:00.0", "32.0", 16, "16.0", 8);
  attach("0000:02:00.0", "32.0", 16, "2.5", 16);
  attach("0000:03:00.0", "64.0", 16, "2.5", 16);
  const std::vector<Hop> hops = read_hops("0000:03:00.0", root);
  EXPECT_THAT(
      hops,
      testing::ElementsAre(
          testing::FieldsAre("0000:03:00.0", "0000:02:00.0", Link{1, 16}, Link{6, 16}, Link{5, 16}),
          testing::FieldsAre("0000:01:00.0", "0000:00:01.0", Link{4, 8}, Link{5, 16}, Link{4, 8})));
  EXPECT_EQ(narrowest_of(hops), 4e9);
  EXPECT_THAT(read_hops("0000:09:00.0", root), testing::IsEmpty());
}

TEST_F(Node, AVirtualPortIsNoEvidence) {
  attach("0000:00:01.0", "16.0", 32, "16.0", 8);
  attach("0000:01:00.0", "16.0", 16, "16.0", 8);
  write("proc/cpuinfo", "flags\t\t: fpu sse2");
  EXPECT_FALSE(is_virtual_machine(root));
  write("proc/cpuinfo", "flags\t\t: fpu sse2 hypervisor");
  EXPECT_TRUE(is_virtual_machine(root));
  EXPECT_EQ(read_hops("0000:01:00.0", root).size(), 1);
  write(lowest.parent_path() / "vendor", "0x1b36");
  EXPECT_THAT(read_hops("0000:01:00.0", root), testing::IsEmpty());
}

TEST_F(Node, ALinkThatDoesNotAnswerIsUnknown) {
  attach("0000:00:01.0", "16.0", 16, "16.0", 16);
  attach("0000:01:00.0", "16.0", 16, "Unknown", 63);
  EXPECT_THAT(read_hops("0000:01:00.0", root), testing::IsEmpty());
}

TEST_F(Node, AGpuThatCudaLacksIsNamedIfItIsOurs) {
  using testing::ElementsAre;
  bind("0000:01:00.0", 0);
  bind("0000:04:00.0", 3, false);
  EXPECT_THAT(absent({}), ElementsAre());
  bind("0000:02:00.0", 1);
  bind("0000:03:00.0", 2);
  EXPECT_THAT(absent({}), ElementsAre("02", "03"));
  EXPECT_THAT(absent({}, true), ElementsAre("03"));
  EXPECT_THAT(absent("0,2"), ElementsAre("03"));
  for (const char* visible : {"0", "", "-1", "0,-1,2", "MIG-1,MIG-2"})
    EXPECT_THAT(absent(visible), ElementsAre()) << visible;
}

TEST(Mig, ASliceHasAUuidOfItsOwnForm) {
  const auto uuid_of = [](const char* name) {
    Spec spec{.name = name, .uuid = "GPU-12ab"};
    add_nvml_facts(spec);
    return spec.uuid;
  };
  EXPECT_EQ(uuid_of("NVIDIA A100-SXM4-40GB MIG 1g.5gb"), "MIG-12ab");
  EXPECT_EQ(uuid_of("NVIDIA A100-SXM4-40GB"), "GPU-12ab");
}

TEST(CudaLibraries, TheReleaseSuitsTheGpuAndTheDriver) {
  const auto first = [](CudaLibrary library, const char* architecture, std::optional<int> driver) {
    return cuda_library_files(library, architecture, driver).front();
  };
  EXPECT_EQ(first(CudaLibrary::cublas, "sm_90", 13), "libcublas.so.13");
  EXPECT_EQ(first(CudaLibrary::cublas, "sm_75", 14), "libcublas.so.13");
  EXPECT_EQ(first(CudaLibrary::cublas, "sm_90", 12), "libcublas.so.12");
  EXPECT_EQ(first(CudaLibrary::nvrtc, "sm_70", 13), "libnvrtc.so.12");
  EXPECT_EQ(first(CudaLibrary::nvrtc, "sm_120", {}), "libnvrtc.so.13");
  EXPECT_EQ(first(CudaLibrary::cufft, "sm_90", 13), "libcufft.so.12");
  EXPECT_EQ(first(CudaLibrary::cufft, "sm_61", 13), "libcufft.so.11");
  EXPECT_THAT(cuda_library_files(CudaLibrary::cublas, "sm_90", 13),
              testing::Contains("libcublas.so.12"));
  EXPECT_THAT(cuda_library_files(CudaLibrary::cublas, "sm_70", 13),
              testing::Each(testing::ContainsRegex("so\\.1[12]$")));
}

}  // namespace
}  // namespace gpudyno
