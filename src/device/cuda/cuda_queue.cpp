#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/cuda/cuda.hpp"
#include "device/cuda/cuda_api.hpp"
#include "device/cuda/gate.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

Handle<cudaEvent_t> make_cuda_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "creating an event");
  return {event, cudaEventDestroy};
}

Handle<GateFlags*> make_gate_flags() {
  void* memory = nullptr;
  check_cuda(cudaHostAlloc(&memory, sizeof(GateFlags), cudaHostAllocMapped), "pinning the gate");
  return {static_cast<GateFlags*>(memory), cudaFreeHost};
}

class CudaQueue final : public Queue {
 public:
  CudaQueue(int ordinal, Handle<cudaStream_t> stream)
      : ordinal_(ordinal), stream_(std::move(stream)) {}

  void upload(Span to, const void* from) override {
    move(to.pointer(), from, to.bytes, cudaMemcpyHostToDevice);
  }
  void download(void* to, Span from) override {
    move(to, from.pointer(), from.bytes, cudaMemcpyDeviceToHost);
  }
  void copy(Span to, Span from) override {
    move(to.pointer(), from.pointer(), from.bytes, cudaMemcpyDefault);
  }

  void fill(Span to, std::uint8_t byte) override {
    const CudaScope scope(ordinal_);
    check_cuda(cudaMemsetAsync(to.pointer(), byte, to.bytes, stream_.get()), "a fill");
  }

  void launch(const Kernel& kernel, const Geometry& geometry,
              const std::vector<Argument>& arguments) override {
    geometry.require_at_most(kernel.max_threads());
    std::vector<void*> addresses(arguments.size());
    std::vector<void*> values(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Argument& argument = arguments[i];
      if (argument.is_span()) addresses[i] = argument.span.pointer();
      values[i] = argument.is_span() ? static_cast<void*>(&addresses[i])
                                     : const_cast<std::byte*>(argument.scalar.data());
    }

    const CudaScope scope(ordinal_);
    auto* function = static_cast<CUfunction>(kernel.native());
    // The default allowance covers static and dynamic shared memory together.
    if (geometry.shared_bytes > 0) {
      const CUresult granted = cuda_driver().cuFuncSetAttribute(
          function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          static_cast<int>(std::min<std::size_t>(geometry.shared_bytes, GiB)));
      if (granted == CUDA_ERROR_INVALID_VALUE) {
        throw Error(Error::Kind::unsupported,
                    formatted("{} of dynamic shared memory is more than this kernel can have here",
                              format_bytes(geometry.shared_bytes)));
      }
      check_cuda(granted, "asking for more shared memory");
    }
    const auto& [blocks, threads, shared_bytes] = geometry;
    check_cuda(cuda_driver().cuLaunchKernel(function, blocks[0], blocks[1], blocks[2], threads[0],
                                            threads[1], threads[2], shared_bytes, stream_.get(),
                                            values.data(), nullptr),
               "a launch");
  }

  void finish() override {
    const CudaScope scope(ordinal_);
    check_cuda(cudaStreamSynchronize(stream_.get()), "the GPU's work");
  }

  std::optional<double> time(const std::function<void()>& enqueue, Gate gate) override {
    const CudaScope scope(ordinal_);
    if (!flags_) {
      start_ = make_cuda_event();
      stop_ = make_cuda_event();
      flags_ = make_gate_flags();
    }
    flags_->opened = 0;
    flags_->timed_out = 0;
    {
      // Opens the gate even if `enqueue` throws.
      const Handle<GateFlags*> opener(flags_.get(), [](GateFlags* flags) { flags->opened = 1; });
      if (gate == Gate::closed) check_cuda(launch_gate(flags_.get(), stream_.get()), "the gate");
      check_cuda(cudaEventRecord(start_.get(), stream_.get()), "recording an event");
      enqueue();
      check_cuda(cudaEventRecord(stop_.get(), stream_.get()), "recording an event");
    }
    finish();
    if (flags_->timed_out != 0) return std::nullopt;
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "reading an event");
    return milliseconds / 1e3;
  }

  [[nodiscard]] void* native() const override { return stream_.get(); }

 private:
  void move(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    const CudaScope scope(ordinal_);
    check_cuda(cudaMemcpyAsync(to, from, bytes, kind, stream_.get()), "a copy");
  }

  int ordinal_;
  Handle<cudaStream_t> stream_;
  Handle<cudaEvent_t> start_;
  Handle<cudaEvent_t> stop_;
  Handle<GateFlags*> flags_;
};

}  // namespace

std::unique_ptr<Queue> make_cuda_queue(int ordinal, Handle<cudaStream_t> stream) {
  return std::make_unique<CudaQueue>(ordinal, std::move(stream));
}

std::unique_ptr<Queue> borrow_cuda_stream(const Device& device, void* stream) {
  return make_cuda_queue(device_ordinal(device.spec()),
                         {static_cast<cudaStream_t>(stream), [](cudaStream_t) {}});
}

}  // namespace gpudyno
