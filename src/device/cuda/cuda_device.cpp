#include <sys/mman.h>

#include <cstdlib>

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/cuda/cuda.hpp"
#include "device/cuda/cuda_api.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

class CudaKernel final : public Kernel {
 public:
  CudaKernel(std::shared_ptr<CUmod_st> module, CUfunction function)
      : module_(std::move(module)), function_(function) {
    check_cuda(cuda_driver().cuFuncGetAttribute(&max_threads_,
                                                CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function),
               "loading a kernel");
  }

  [[nodiscard]] std::size_t max_threads() const override { return max_threads_; }
  [[nodiscard]] void* native() const override { return function_; }

 private:
  std::shared_ptr<CUmod_st> module_;
  CUfunction function_;
  int max_threads_ = 0;
};

class CudaModule final : public Module {
 public:
  CudaModule(int ordinal, std::string_view image) : ordinal_(ordinal) {
    const CudaScope scope(ordinal_);
    CUmodule module = nullptr;
    check_cuda(cuda_driver().cuModuleLoadData(&module, image.data()),  // NOLINT: it has a header
               "loading kernels");
    module_ = {module, cuda_driver().cuModuleUnload};
  }

  std::shared_ptr<Kernel> kernel(const std::string& name) override {
    const CudaScope scope(ordinal_);
    CUfunction function = nullptr;
    const CUresult status =
        cuda_driver().cuModuleGetFunction(&function, module_.get(), name.c_str());
    if (status == CUDA_ERROR_NOT_FOUND) {
      throw Error(Error::Kind::unsupported, formatted("this GPU has no kernel {}", name));
    }
    check_cuda(status, "loading a kernel");
    return std::make_shared<CudaKernel>(module_, function);
  }

  Span symbol(const std::string& name) override {
    const CudaScope scope(ordinal_);
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    check_cuda(cuda_driver().cuModuleGetGlobal_v2(&address, &bytes, module_.get(), name.c_str()),
               "finding a symbol");
    return {reinterpret_cast<void*>(address), 0, bytes};  // NOLINT(performance-no-int-to-ptr)
  }

  [[nodiscard]] void* native() const override { return module_.get(); }

 private:
  int ordinal_;
  std::shared_ptr<CUmod_st> module_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(Spec spec) : spec_(std::move(spec)), ordinal_(device_ordinal(spec_)) {
    // Creates the context now, so that a full GPU is met here.
    const CudaScope scope(ordinal_);
  }

  [[nodiscard]] const Spec& spec() const override { return spec_; }

  std::uint64_t free_bytes() override {
    const CudaScope scope(ordinal_);
    std::size_t free = 0;
    std::size_t total = 0;
    check_cuda(cudaMemGetInfo(&free, &total), "asking for free memory");
    return free;
  }

  Buffer allocate(std::size_t bytes) override {
    const CudaScope scope(ordinal_);
    return allocate_on_gpu(bytes);
  }

  HostBuffer allocate_pinned(std::size_t bytes) override {
    const CudaScope scope(ordinal_);
    void* memory = nullptr;
    const cudaError_t status = cudaHostAlloc(&memory, bytes, cudaHostAllocPortable);
    // Systems that cap pinned memory do not agree on how to say so.
    const bool capped = status == cudaErrorInvalidValue || status == cudaErrorOperatingSystem;
    check_cuda(capped ? cudaErrorMemoryAllocation : status,
               "pinning " + format_bytes(bytes) + " of host memory");
    return {{memory, cudaFreeHost}, bytes};
  }

  /// Huge pages are pinned five times as fast as cudaHostAlloc's small ones.
  HostBuffer allocate_staging(std::size_t bytes) override {
    constexpr std::size_t huge_page = 2 * MiB;
    const std::size_t whole = huge_page * ceil_div(bytes, huge_page);
    Handle<void*> pages(std::aligned_alloc(huge_page, whole), std::free);
    if (pages.get() == nullptr) return allocate_pinned(bytes);
    madvise(pages.get(), whole, MADV_HUGEPAGE);
    const CudaScope scope(ordinal_);
    if (cudaHostRegister(pages.get(), whole, cudaHostRegisterPortable) != cudaSuccess) {
      cudaGetLastError();  // Some integrated GPUs cannot register memory.
      return allocate_pinned(bytes);
    }
    const auto kept = std::make_shared<Handle<void*>>(std::move(pages));
    return {{kept->get(), [kept](void* memory) { cudaHostUnregister(memory); }}, bytes};
  }

  std::unique_ptr<Queue> make_queue() override {
    const CudaScope scope(ordinal_);
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    return make_cuda_queue(ordinal_, {stream, cudaStreamDestroy});
  }

  std::unique_ptr<Module> load(const Program& program) override {
    return std::make_unique<CudaModule>(ordinal_, program.cuda_image);
  }

 private:
  Spec spec_;
  int ordinal_;
};

}  // namespace

std::unique_ptr<Device> open_cuda(const Spec& spec) { return std::make_unique<CudaDevice>(spec); }

void finish_all_streams(const Device& device) {
  const CudaScope scope(device);
  check_cuda(cudaDeviceSynchronize(), "the GPU's work");
}

bool enable_peer_access(const Device& device, const Device& peer) {
  const int other = device_ordinal(peer.spec());
  int possible = 0;
  check_cuda(cudaDeviceCanAccessPeer(&possible, device_ordinal(device.spec()), other),
             "asking about peer access");
  if (possible == 0) return false;
  const CudaScope scope(device);
  const cudaError_t status = cudaDeviceEnablePeerAccess(other, 0);
  cudaGetLastError();
  return status == cudaSuccess || status == cudaErrorPeerAccessAlreadyEnabled;
}

KernelFootprint footprint_of(const Device& device, const Kernel& kernel, int block_threads) {
  constexpr std::string_view action = "asking what a kernel takes";
  const CudaScope scope(device);
  const CudaDriver& driver = cuda_driver();
  auto* function = static_cast<CUfunction>(kernel.native());
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    check_cuda(driver.cuFuncGetAttribute(&value, which, function), action);
    return value;
  };
  int blocks = 0;
  int room = 0;
  check_cuda(
      driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, block_threads, 0),
      action);
  check_cuda(cudaDeviceGetAttribute(&room, cudaDevAttrMaxThreadsPerMultiProcessor,
                                    device_ordinal(device.spec())),
             action);
  return {attribute(CU_FUNC_ATTRIBUTE_NUM_REGS), attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
          static_cast<double>(blocks * block_threads) / room};
}

}  // namespace gpudyno
