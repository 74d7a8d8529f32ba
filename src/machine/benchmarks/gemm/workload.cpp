#include "machine/benchmarks/gemm/workload.hpp"

#include "core/format.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::gemm {
namespace {

/// The host promises memory that it does not have, so the whole is weighed before any is touched.
Shape fitting(const Shape& shape, Type type, Device& device, Device& host) {
  const double bytes = bytes_of(type, shape);
  const double copies = device.spec().integrated && !device.spec().is_cpu() ? 2 : 1;
  // The reference holds 16 bytes for each row of a and of b.
  const double on_host = copies * bytes + 16.0 * (shape.m + shape.k);
  for (const auto& [needed, where] : {std::pair(bytes, &device), std::pair(on_host, &host)}) {
    const std::uint64_t free = where->free_bytes();
    if (needed <= 0.9 * free) continue;
    throw Error(
        Error::Kind::out_of_memory,
        formatted("size {} in {} takes {}, and {} has {} free", to_string(shape), facts(type).name,
                  format_bytes(needed), where->spec().id, format_bytes(free)));
  }
  return shape;
}

/// On a busy host, waking the other threads takes longer than a small GEMM's whole check.
int threads_for(const Shape& shape, const Device& host) {
  return shape.flops() < 1e7 ? 1 : host.spec().threads;
}

}  // namespace

double bytes_of(Type type, const Shape& shape) {
  return static_cast<double>(shape.input_elements()) * facts(type).input_bytes +
         static_cast<double>(shape.output_elements()) * facts(type).output_bytes;
}

Workload::Workload(Device& device, Queue& queue, Device& host, Type type, const Shape& shape,
                   bool pinned)
    : queue_(&queue),
      on_device_(allocate([&](std::size_t bytes) { return device.allocate(bytes); }, type,
                          fitting(shape, type, device, host))),
      on_host_(on_device_),
      reference_(type, shape, threads_for(shape, host)) {
  const auto in_host_memory = [&](std::size_t bytes) {
    return pinned ? device.allocate_pinned(bytes) : host.allocate(bytes);
  };
  if (!device.spec().is_cpu()) on_host_ = allocate(in_host_memory, type, shape);
  fill_inputs(on_host_, threads_for(shape, host));
  upload_inputs();
  queue.finish();
}

Matrices Workload::allocate(const std::function<Buffer(std::size_t)>& make, Type type,
                            const Shape& shape) {
  const auto matrix = [&](std::size_t bytes) { return buffers_.emplace_back(make(bytes)).span(); };
  return {type, shape, matrix(shape.m * shape.n * facts(type).output_bytes),
          matrix(shape.m * shape.k * facts(type).input_bytes),
          matrix(shape.k * shape.n * facts(type).input_bytes)};
}

void Workload::upload_inputs() const {
  if (!has_copies()) return;
  queue_->upload(on_device_.a, on_host_.a.pointer());
  queue_->upload(on_device_.b, on_host_.b.pointer());
}

void Workload::download_output() const {
  if (has_copies()) queue_->download(on_host_.c.pointer(), on_device_.c);
}

void Workload::poison_output() const { queue_->fill(on_device_.c, 0xff); }

Check Workload::check_on_host() const {
  queue_->finish();
  return reference_.check(on_host_.c);
}

Check Workload::check_on_device() const {
  download_output();
  return check_on_host();
}

}  // namespace gpudyno::gemm
