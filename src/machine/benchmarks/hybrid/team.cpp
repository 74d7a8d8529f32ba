#include "machine/benchmarks/hybrid/team.hpp"

#include <omp.h>

#include <algorithm>

#include "core/units.hpp"
#include "device/cpu/cpu.hpp"
#include "device/topology.hpp"
#include "machine/benchmarks/memory/kernels.hpp"

namespace gpudyno::hybrid {
namespace {

/// One OpenMP thread's work.
struct Duty {
  int thread = 0;
  std::optional<std::size_t> gpu;
  std::optional<std::uint64_t> block;
};

CpuKernel scale_on_cpu() {
  const std::vector<CpuKernel> kernels = memory_cpu_kernels();
  return *std::ranges::find(kernels, "stream_scale", &CpuKernel::name);
}

}  // namespace

Team::Team(const HybridJob& job, HybridAssignment assignment)
    : job_(job),
      assignment_(std::move(assignment)),
      host_(open_cpu({.id = "cpu", .threads = 1})),
      b_(make_b(job)),
      digests_(job),
      scale_(scale_on_cpu()),
      lines_(assignment_.gpus.size()) {}

GpuLine& Team::line(std::size_t gpu) {
  if (!lines_[gpu]) lines_[gpu].emplace(assignment_.gpus[gpu], job_, b_);
  return *lines_[gpu];
}

/// Part 0 is cut into a block for each computing thread; a GPU's part goes whole to its feeder.
void Team::on_all_threads(const std::vector<Part>& parts,
                          const std::function<void(std::size_t, Block)>& work) const {
  // Every thread is listed whether it has work or not, so that none moves between variants.
  std::vector<Duty> duties;
  std::uint64_t blocks = 0;
  for (std::size_t gpu = 0; gpu < assignment_.gpus.size(); ++gpu) {
    for (const int thread : assignment_.copiers[gpu]) {
      Duty& duty = duties.emplace_back(Duty{thread});
      if (parts[gpu + 1].rows == 0) {
        duty.block = blocks++;
      } else if (thread == assignment_.copiers[gpu].front()) {
        duty.gpu = gpu;
      }
    }
  }
  for (const int thread : assignment_.threads) duties.push_back({thread, {}, blocks++});
  if (blocks == 0) duties.front().block = blocks++;

  std::exception_ptr error;
#pragma omp parallel for schedule(static, 1) num_threads(duties.size())
  for (const Duty& duty : duties) {
    try {
      set_thread_affinity({duty.thread});
      if (duty.gpu) work(*duty.gpu + 1, {});
      if (duty.block && parts[0].rows > 0) work(0, {*duty.block, blocks});
    } catch (...) {
#pragma omp critical
      error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
}

void Team::prepare(const Portion& portion) {
  std::vector<Part>& parts = variants_[portion.variant];
  parts.resize(portion.rows.size());
  std::uint64_t next_row = portion.first_row;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Part& part = parts[i];
    const std::uint64_t bytes = portion.rows[i] * job_.row_bytes();
    if (bytes > std::min(part.a.bytes(), part.c.bytes())) {
      if (i > 0) set_thread_affinity(assignment_.copiers[i - 1]);
      Device& owner = i == 0 ? *host_ : line(i - 1).device();
      part = {};
      // Pinning is slow, and the next split may give it a few rows more.
      for (HostBuffer* matrix : {&part.a, &part.c})
        *matrix = owner.allocate_pinned(bytes + bytes / 8);
    }
    part.first_row = next_row;
    part.rows = portion.rows[i];
    next_row += part.rows;
  }
  if (job_.is_gemm && parts[0].rows > 0 && !blas_) blas_.emplace(1);

  on_all_threads(parts, [&](std::size_t i, Block block) {
    const Range range = block.share(parts[i].rows);
    for (std::uint64_t row = range.begin; row < range.end; ++row) {
      fill_row_of_a({parts[i].a.span().pointer<float>() + row * job_.width, job_.width},
                    parts[i].first_row + row);
      std::memset(parts[i].c.span().pointer<float>() + row * job_.width, 0xff, job_.row_bytes());
    }
  });
}

void Team::compute(const Part& part, Block block) const {
  if (!job_.is_gemm) {
    const Range range = block.share(part.rows);
    const auto rows_of = [&](const HostBuffer& matrix) {
      return matrix.span().part(range.begin * job_.row_bytes(),
                                (range.end - range.begin) * job_.row_bytes());
    };
    scale_.run({}, {rows_of(part.c), rows_of(part.a), rows_of(part.a), HybridJob::scalar,
                    (range.end - range.begin) * job_.width});
    return;
  }
  // BLAS repacks both of its inputs, so each thread takes a cut of the larger and all of the other.
  const bool by_rows = part.rows >= job_.width;
  const Range range = by_rows ? block.share(part.rows) : block.share(job_.width, 16);
  if (range.begin == range.end) return;
  const gemm::Shape whole{part.rows, job_.width, job_.width};
  gemm::Piece piece{whole};
  (by_rows ? piece.size.m : piece.size.n) = range.end - range.begin;
  (by_rows ? piece.row : piece.column) = range.begin;
  const Span b{const_cast<float*>(b_.data()), 0, b_.size() * sizeof(float)};
  blas_->multiply({gemm::Type::f32, whole, part.c.span(), part.a.span(), b}, piece);
}

std::vector<double> Team::run(const std::string& variant) {
  const std::vector<Part>& parts = variants_.at(variant);
  std::vector<double> seconds(parts.size());
  const double start = omp_get_wtime();
  on_all_threads(parts, [&](std::size_t i, Block block) {
    const std::uint64_t bytes = parts[i].rows * job_.row_bytes();
    if (i == 0) {
      compute(parts[0], block);
    } else {
      line(i - 1).run(parts[i].c.span().first(bytes), parts[i].a.span().first(bytes));
    }
#pragma omp critical
    seconds[i] = omp_get_wtime() - start;
  });
  return seconds;
}

Audit Team::audit(const std::string& variant, std::uint64_t stride) {
  const std::vector<Part>& parts = variants_.at(variant);
  const std::uint64_t first = ceil_div(parts.front().first_row, stride);
  Audit audit;
  audit.digests.resize(ceil_div(parts.back().first_row + parts.back().rows, stride) - first);
  on_all_threads(parts, [&](std::size_t i, Block block) {
    const Range range = block.share(parts[i].rows);
    for (std::uint64_t at = range.begin; at < range.end; ++at) {
      const std::uint64_t row = parts[i].first_row + at;
      const auto digest = digests_.of(parts[i].c.span().pointer<float>() + at * job_.width);
      if (row % stride == 0) audit.digests[row / stride - first] = digest.value_or(0);
      if (digest == digests_.expected(row)) continue;
#pragma omp critical
      if (row < audit.wrong_row.value_or(UINT64_MAX)) {
        audit.wrong_row = row;
        audit.wrong_part = i;
      }
      return;
    }
  });
  return audit;
}

}  // namespace gpudyno::hybrid
