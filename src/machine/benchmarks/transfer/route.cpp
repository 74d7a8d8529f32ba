#include "machine/benchmarks/transfer/route.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/staging/staging_ring.hpp"
#include "gpudyno/copy.hpp"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

constexpr u32 transfer_seed = 4;

}  // namespace

HostBuffer allocate_on_host(Device& gpu, HostMemory kind, std::size_t bytes) {
  return kind == HostMemory::pinned ? gpu.allocate_pinned(bytes) : allocate_pageable(bytes);
}

Endpoint::Endpoint(Device& device, Buffer buffer)
    : queue(device.make_queue()), data(device, *queue), memory(std::move(buffer)) {}

Route::Route(Device& host, Device& gpu, HostMemory kind, std::uint64_t bytes) : device_(&gpu) {
  halve_until_it_fits(bytes, 64 * KiB, [&](std::uint64_t tried) {
    gpu_.reset();
    // Half is left for a second route.
    if (2 * tried > std::min(host.free_bytes(), gpu.free_bytes())) {
      throw Error(Error::Kind::out_of_memory, "no memory is free for a transfer");
    }
    gpu_ = std::make_unique<Endpoint>(gpu, gpu.allocate(tried));
    host_ = std::make_unique<Endpoint>(host, allocate_on_host(gpu, kind, tried));
  });
}

void Route::reset(Direction direction, std::uint64_t bytes) const {
  const bool up = direction == Direction::upload;
  reset_transfer(up ? *host_ : *gpu_, up ? *gpu_ : *host_, bytes);
}

void Route::start(Direction direction, std::uint64_t bytes, Queue& queue) const {
  void* host = host_->memory.span().pointer();
  const Span gpu = gpu_->memory.span().first(bytes);
  if (direction == Direction::upload) {
    queue.upload(gpu, host);
  } else {
    queue.download(host, gpu);
  }
}

void Route::move_staged(Direction direction, std::uint64_t bytes, Queue& queue) const {
  void* host = host_->memory.span().pointer();
  const Span gpu = gpu_->memory.span().first(bytes);
  const bool up = direction == Direction::upload;
  if (device_->spec().is_cuda()) {
    up ? upload(gpu.pointer(), host, bytes, queue.native())
       : download(host, gpu.pointer(), bytes, queue.native());
  } else if (bytes < least_staged_bytes) {
    start(direction, bytes, queue);
    queue.finish();
  } else {
    if (!ring_) ring_ = std::make_shared<StagingRing>(*device_);
    up ? ring_->upload(gpu, host) : ring_->download(host, gpu);
  }
}

Check Route::check(Direction direction, std::uint64_t bytes) const {
  return check_transfer(direction == Direction::upload ? *gpu_ : *host_, bytes);
}

void reset_transfer(Endpoint& from, Endpoint& to, std::uint64_t bytes) {
  from.data.fill(from.memory.span().first(bytes), transfer_seed);
  to.data.poison(to.memory.span().first(bytes));
  from.queue->finish();
  to.queue->finish();
}

Check check_transfer(Endpoint& to, std::uint64_t bytes) {
  return to.data.check(to.memory.span().first(bytes), seeded(transfer_seed), 0);
}

Case simultaneous_case(Subject subject, const std::vector<Leg>& legs) {
  std::uint64_t bytes = UINT64_MAX;
  for (const Leg& leg : legs) bytes = std::min(bytes, leg.route->capacity());
  subject.params.merge(bytes_param(bytes));

  const auto reset = [=] {
    for (const auto& [route, direction] : legs) route->reset(direction, bytes);
  };
  const auto move = [=] {
    for (const auto& [route, direction] : legs) route->start(direction, bytes, route->queue());
    for (const Leg& leg : legs) leg.route->queue().finish();
  };
  const auto check = [=](std::uint64_t) {
    Check last;
    for (const auto& [route, direction] : legs) {
      if (last.right()) last = route->check(direction, bytes);
    }
    return last;
  };
  return {.subject = subject,
          .bytes = bytes * legs.size(),
          .poison = reset,
          .body = each_round(move),
          .check = check,
          .clock = Clock::host};
}

}  // namespace gpudyno
