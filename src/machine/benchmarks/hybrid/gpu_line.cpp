#include "machine/benchmarks/hybrid/gpu_line.hpp"

#include <algorithm>

#include "core/units.hpp"
#include "device/devices.hpp"

namespace gpudyno::hybrid {
namespace {

/// Enough rows to fill a large GPU, and few enough for a small one to end in milliseconds.
constexpr std::uint64_t largest_chunk_bytes = 8 * MiB;

}  // namespace

GpuLine::GpuLine(const Spec& gpu, const HybridJob& job, const std::vector<float>& b)
    : job_(job), device_(open_device(gpu)) {
  if (job.is_gemm) {
    host_b_ = device_->allocate_pinned(b.size() * sizeof(float));
    std::ranges::copy(b, host_b_.span().pointer<float>());
    b_ = device_->allocate(host_b_.bytes());
  } else {
    scaler_.emplace(*device_);
  }
  for (Lane& lane : lanes_) {
    lane.queue = device_->make_queue();
    lane.a = device_->allocate(largest_chunk_bytes);
    lane.c = device_->allocate(largest_chunk_bytes);
    if (!job.is_gemm) continue;
    lane.variants_of = std::make_unique<gemm::Variants>(*device_, *lane.queue);
    lane.multiply = lane.variants_of->top(gemm::Type::f32).multiply;
  }
}

void GpuLine::run(Span c, Span a) {
  if (job_.is_gemm) {
    lanes_[0].queue->upload(b_.span(), host_b_.span().pointer());
    lanes_[0].queue->finish();
  }
  // Nothing overlaps the first upload and the last download, so they should be small parts.
  const std::uint64_t chunk = std::min(
      largest_chunk_bytes, 128 * job_.row_bytes() * ceil_div(a.bytes / job_.row_bytes(), 16 * 128));
  for (std::uint64_t start = 0; start < a.bytes; start += chunk) {
    Lane& lane = lanes_.at(start / chunk % lanes_.size());
    const std::uint64_t bytes = std::min(chunk, a.bytes - start);
    const Span in = lane.a.span().first(bytes);
    const Span out = lane.c.span().first(bytes);
    lane.queue->upload(in, a.pointer<char>() + start);
    if (job_.is_gemm) {
      const gemm::Shape shape{bytes / job_.row_bytes(), job_.width, job_.width};
      lane.multiply({gemm::Type::f32, shape, out, in, b_.span()}, {shape});
    } else {
      scaler_->scale(*lane.queue, out, in, HybridJob::scalar);
    }
    lane.queue->download(c.pointer<char>() + start, out);
  }
  for (Lane& lane : lanes_) lane.queue->finish();
}

}  // namespace gpudyno::hybrid
