#include "spectrum/drift/kernels.hpp"

#include <algorithm>

#include "spectrum/drift/cpu/steps.hpp"

namespace gpudyno::spectrum {
namespace cpu {
namespace {

class CpuDriftKernels final : public DriftKernels {
 public:
  void weigh(const WeighJob& job) override { cpu::weigh(job); }
  void widen(const WidenJob& job) override { cpu::widen(job); }
  void combine(const CombineJob& job) override { cpu::combine(job); }

  void copy(Plane to, Plane from) override {
    for (int row = 0; row < from.rows; ++row) std::copy_n(from.row(row), from.columns, to.row(row));
  }
};

}  // namespace
}  // namespace cpu

std::unique_ptr<DriftKernels> make_cpu_drift_kernels() {
  return std::make_unique<cpu::CpuDriftKernels>();
}

}  // namespace gpudyno::spectrum
