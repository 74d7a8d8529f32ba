#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/cpu/cpu.hpp"
#include "device/cpu/quota.hpp"
#include "device/topology.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

struct CpuFunction final : Kernel {
  explicit CpuFunction(CpuKernel held) : kernel(std::move(held)) {}
  [[nodiscard]] std::size_t max_threads() const override { return SIZE_MAX; }
  [[nodiscard]] void* native() const override { return nullptr; }

  CpuKernel kernel;
};

class CpuModule final : public Module {
 public:
  explicit CpuModule(std::vector<CpuKernel> kernels) : kernels_(std::move(kernels)) {}

  std::shared_ptr<Kernel> kernel(const std::string& name) override {
    const auto found = std::ranges::find(kernels_, name, &CpuKernel::name);
    if (found == kernels_.end()) {
      throw Error(Error::Kind::unsupported, formatted("this CPU has no kernel {}", name));
    }
    return std::make_shared<CpuFunction>(*found);
  }
  [[nodiscard]] void* native() const override { return nullptr; }

 private:
  std::vector<CpuKernel> kernels_;
};

/// Does each operation at once, on all of the device's threads.
class CpuQueue final : public Queue {
 public:
  explicit CpuQueue(int threads) : threads_(threads) {}

  void upload(Span to, const void* from) override { move(to.pointer(), from, to.bytes); }
  void download(void* to, Span from) override { move(to, from.pointer(), from.bytes); }
  void copy(Span to, Span from) override { move(to.pointer(), from.pointer(), from.bytes); }

  void fill(Span to, std::uint8_t byte) override {
    for_each_part(to.bytes, [&](std::size_t start, std::size_t bytes) {
      std::memset(to.pointer<char>() + start, byte, bytes);
    });
  }

  void launch(const Kernel& kernel, const Geometry& geometry,
              const std::vector<Argument>& arguments) override {
    const CpuKernel& function = dynamic_cast<const CpuFunction&>(kernel).kernel;
    for_each_block(geometry.blocks[0], [&](Block block) { function.run(block, arguments); });
  }

  void finish() override {}

  std::optional<double> time(const std::function<void()>& enqueue, Gate /*gate*/) override {
    const auto start = std::chrono::steady_clock::now();
    enqueue();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  [[nodiscard]] void* native() const override { return nullptr; }

 private:
  /// With a block a thread, each always gets the same one and so finds its memory near. More
  /// blocks go to whichever thread is free, which evens out fast and slow cores.
  void for_each_block(std::uint64_t count, const std::function<void(Block)>& work) const {
    if (count == 1) {
      work({});
    } else if (count <= static_cast<std::uint64_t>(threads_)) {  // NOLINT(bugprone-branch-clone)
#pragma omp parallel for schedule(static, 1) num_threads(threads_)
      for (std::uint64_t index = 0; index < count; ++index) work({index, count});
    } else {
#pragma omp parallel for schedule(dynamic) num_threads(threads_)
      for (std::uint64_t index = 0; index < count; ++index) work({index, count});
    }
  }

  void for_each_part(std::size_t bytes,
                     const std::function<void(std::size_t, std::size_t)>& work) const {
    for_each_block(bytes < MiB ? 1 : threads_, [&](Block block) {
      const Range part = block.share(bytes, 4 * KiB);
      if (part.end > part.begin) work(part.begin, part.end - part.begin);
    });
  }

  void move(void* to, const void* from, std::size_t total) const {
    for_each_part(total, [&](std::size_t start, std::size_t bytes) {
      std::memcpy(static_cast<char*>(to) + start, static_cast<const char*>(from) + start, bytes);
    });
  }

  int threads_;
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(Spec spec) : spec_(std::move(spec)) {}

  [[nodiscard]] const Spec& spec() const override { return spec_; }
  std::uint64_t free_bytes() override { return available_host_memory(); }

  Buffer allocate(std::size_t bytes) override {
    // Huge pages keep address translation out of the figures.
    constexpr std::size_t huge_page = 2 * MiB;
    const bool large = bytes >= huge_page;
    void* memory = nullptr;
    if ((large && bytes > free_bytes()) ||
        posix_memalign(&memory, large ? huge_page : 4 * KiB, bytes) != 0) {
      throw Error(Error::Kind::out_of_memory,
                  formatted("the host cannot spare {} of memory", format_bytes(bytes)));
    }
    if (large) madvise(memory, bytes, MADV_HUGEPAGE);
    return {{memory, std::free}, bytes};
  }

  HostBuffer allocate_pinned(std::size_t bytes) override { return allocate(bytes); }

  std::unique_ptr<Queue> make_queue() override { return std::make_unique<CpuQueue>(spec_.threads); }

  std::unique_ptr<Module> load(const Program& program) override {
    return std::make_unique<CpuModule>(program.cpu_kernels);
  }

 private:
  Spec spec_;
};

}  // namespace

std::unique_ptr<Device> open_cpu(const Spec& spec) { return std::make_unique<CpuDevice>(spec); }

CpuBinding::CpuBinding() : before_(thread_affinity()), working_(Topology().working_threads()) {
#pragma omp parallel num_threads(working_.size())
  set_thread_affinity({working_[omp_get_thread_num()]});
}

CpuBinding::~CpuBinding() {
#pragma omp parallel num_threads(working_.size())
  set_thread_affinity(before_);
}

}  // namespace gpudyno
