#include "spectrum/drift/kernels.hpp"

#include "core/units.hpp"
#include "device/cuda/cuda_api.hpp"
#include "spectrum/drift/cuda/entries.hpp"

namespace gpudyno::spectrum {
namespace cuda {
namespace {

class CudaDriftKernels final : public DriftKernels {
 public:
  CudaDriftKernels(const Device& device, Queue& queue)
      : device_(device), queue_(queue), stream_(cuda_stream(queue)) {}

  void weigh(const WeighJob& job) override {
    launch_rows(measure_cells_kernel(), job.cells_in_row * cell_strips, job.powers.rows, job);
    launch_rows(weigh_powers_kernel(), job.powers.columns, job.powers.rows, job);
    launch_rows(measure_columns_kernel(), job.powers.columns, 1, job);
    launch_rows(measure_trends_kernel(), 32 * job.trends_in_row, 1, job);
    launch_rows(remove_trends_kernel(), job.powers.columns, 1, job);
  }

  void widen(const WidenJob& job) override {
    launch_rows(widen_columns_kernel(), job.to.columns, job.to.rows, job);
  }

  void combine(const CombineJob& job) override {
    const bool last = job.to.values == nullptr;
    launch(
        combine_kernel(job.radix, last),
        dim3(ceil_div(job.starts, tree_threads * (last ? starts_per_thread : 1)),
             ceil_div(job.blocks(), job.radix) * job.paths, ceil_div(job.shears, shears_per_block)),
        tree_threads, job);
  }

  void copy(Plane to, Plane from) override {
    const CudaScope scope(device_);
    check_cuda(cudaMemcpy2DAsync(to.values, to.pitch * sizeof(float), from.values,
                                 from.pitch * sizeof(float), from.columns * sizeof(float),
                                 from.rows, cudaMemcpyDefault, stream_),
               "copying powers");
    queue_.finish();
  }

 private:
  template <typename T>
  void launch(const void* kernel, dim3 blocks, unsigned threads, T job) const {
    const CudaScope scope(device_);
    void* argument = &job;
    check_cuda(cudaLaunchKernel(kernel, blocks, dim3(threads), &argument, 0, stream_), "a launch");
  }

  template <typename T>
  void launch_rows(const void* kernel, int columns, int rows, const T& job) const {
    constexpr unsigned threads = 256;
    launch(kernel, dim3(ceil_div(columns, threads), rows), threads, job);
  }

  const Device& device_;
  Queue& queue_;
  cudaStream_t stream_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<DriftKernels> make_cuda_drift_kernels(const Device& device, Queue& queue) {
  return std::make_unique<cuda::CudaDriftKernels>(device, queue);
}

}  // namespace gpudyno::spectrum
