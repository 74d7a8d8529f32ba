#include <gmock/gmock.h>

#include <fstream>

#include "core/units.hpp"
#include "device/cpu/cpu.hpp"
#include "device/cpu/quota.hpp"
#include "device/topology.hpp"

namespace gpudyno {
namespace {

class Cgroups : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void put(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }

  std::filesystem::path root = testing::TempDir() + "gpudyno-root-" + std::to_string(getpid());
};

TEST_F(Cgroups, TheTightestAncestorSetsTheQuota) {
  put("proc/self/cgroup", "0::/jobs/mine\n");
  put("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(root), std::nullopt);
  put("sys/fs/cgroup/cpu.max", "800000 100000\n");
  put("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  EXPECT_EQ(cpu_quota(root), 2.5);
}

TEST_F(Cgroups, VersionOneInAContainer) {
  put("proc/self/cgroup", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_quota(root), std::nullopt);
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(cpu_quota(root), 4);
}

TEST_F(Cgroups, LimitTheHostsMemory) {
  put("proc/meminfo", "MemTotal: 9999999 kB\nMemAvailable: 4194304 kB\n");
  put("proc/self/cgroup", "0::/\n");
  EXPECT_EQ(available_host_memory(root), 4 * GiB);
  put("sys/fs/cgroup/memory.max", std::to_string(GiB));
  put("sys/fs/cgroup/memory.stat", "anon 1048576\nfile 500000000\n");
  EXPECT_EQ(available_host_memory(root), GiB - MiB);
}

Topology two_sockets() {
  setenv("HWLOC_SYNTHETIC", "pack:2 l3:1(size=1048576) core:4 pu:2", 1);
  Topology topology;
  unsetenv("HWLOC_SYNTHETIC");
  return topology;
}

TEST(Topologies, AQuotaSpreadsThreadsOverCoresFirst) {
  const Topology topology = two_sockets();
  EXPECT_EQ(topology.working_threads(std::nullopt).size(), 16);
  EXPECT_THAT(topology.working_threads(2.5), testing::ElementsAre(0, 8));
  EXPECT_THAT(topology.working_threads(0.5), testing::ElementsAre(0));
  EXPECT_EQ(topology.cores_of(topology.working_threads(8)), 8);
  EXPECT_EQ(topology.working_threads(11).size(), 11);
}

TEST(Topologies, LastCachesAddUp) {
  EXPECT_EQ(two_sockets().last_cache_of({0, 1, 2}), MiB);
  EXPECT_EQ(two_sockets().last_cache_of({0, 8}), 2 * MiB);
}

TEST(Topologies, ABindingEndsWithItsScope) {
  const std::vector<int> before = thread_affinity();
  {
    const CpuBinding binding;
    EXPECT_EQ(thread_affinity().size(), 1);
  }
  EXPECT_EQ(thread_affinity(), before);
}

}  // namespace
}  // namespace gpudyno
