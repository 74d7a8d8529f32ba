#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "machine/benchmarks/hybrid/gpu_line.hpp"

namespace gpudyno::hybrid {

/// What one rank works with.
struct HybridAssignment {
  std::vector<Spec> gpus;
  /// For each GPU, the hardware threads of its core. They compute only while the GPU has no rows.
  std::vector<std::vector<int>> copiers;
  std::vector<int> threads;  ///< The rank's others.
};

/// One rank's rows of the whole job.
struct Portion {
  std::string variant;  ///< Each keeps its own memory, so that variants can take turns.
  std::uint64_t first_row = 0;
  std::vector<std::uint64_t> rows;  ///< Of the CPU, then of each GPU.
};

struct Audit {
  std::optional<std::uint64_t> wrong_row;
  std::size_t wrong_part = 0;
  std::vector<std::uint64_t> digests;  ///< Of the rows whose numbers are multiples of the stride.
};

/// A rank's OpenMP threads and GPUs. Rows start and end in host memory near whoever computes them.
/// It leaves the calling thread bound, so it wants a worker of its own.
class Team {
 public:
  Team(const HybridJob& job, HybridAssignment assignment);

  /// Makes the portion's rows of A, and poisons those of C.
  void prepare(const Portion& portion);
  /// The seconds until the CPU, and each GPU, was done.
  std::vector<double> run(const std::string& variant);
  /// Checks every row of C.
  Audit audit(const std::string& variant, std::uint64_t stride);

 private:
  struct Part {
    std::uint64_t first_row = 0;
    std::uint64_t rows = 0;
    HostBuffer a;
    HostBuffer c;
  };

  void on_all_threads(const std::vector<Part>& parts,
                      const std::function<void(std::size_t part, Block)>& work) const;
  void compute(const Part& part, Block block) const;
  GpuLine& line(std::size_t gpu);

  HybridJob job_;
  HybridAssignment assignment_;
  std::unique_ptr<Device> host_;
  std::vector<float> b_;
  Digests digests_;
  CpuKernel scale_;
  std::optional<gemm::CpuBlas> blas_;
  std::vector<std::optional<GpuLine>> lines_;
  std::map<std::string, std::vector<Part>> variants_;
};

}  // namespace gpudyno::hybrid
