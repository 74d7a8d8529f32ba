#include "machine/benchmarks/cores/visits.hpp"

#include <algorithm>

#include "core/units.hpp"
#include "device/cpu/cpu.hpp"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

constexpr float trip_scalar = 0x1.6a09e4p-1F;
constexpr std::uint64_t small_copy_bytes = 8;

/// The CPU as the calling thread alone, so that memory is touched from the core under test.
std::unique_ptr<Device> open_this_thread() { return open_cpu({.id = "cpu", .threads = 1}); }

}  // namespace

NodeMemory::NodeMemory(Device& gpu, SeededData& host, HostMemory kind, std::uint64_t window,
                       std::uint64_t bytes)
    : memory_(halve_until_it_fits(
          bytes, window,
          [&](std::uint64_t tried) { return allocate_on_host(gpu, kind, 2 * tried); })),
      window_(window) {
  do {
    host.fill(source(), seed);
    host.poison(destination());
    advance();
  } while (at_ != 0);
}

Visits::Visits(Bench& bench, const Topology& topology, std::uint64_t window)
    : bench_(&bench),
      near_(topology.cores_near(bench.spec().pci_address)),
      tells_near_(!near_.empty() && near_ != topology.allowed_cores()),
      host_(open_this_thread()),
      host_queue_(host_->make_queue()),
      host_data_(*host_, *host_queue_),
      scaler_(bench.device()),
      incoming_(bench.device().allocate(window)),
      outgoing_(bench.device().allocate(window)),
      scratch_(bench.device().allocate(small_copy_bytes)) {}

Case Visits::declare(const std::string& benchmark, HostMemory kind, const Core& core) {
  NodeMemory& memory = memory_near(core, kind);
  const bool small = benchmark == "cores.latency";
  const Span gpu = incoming_.span().first(small ? small_copy_bytes : incoming_.bytes());
  Case visit;
  if (benchmark == "cores.roundtrip") {
    visit = round_trip(memory);
  } else {
    visit = benchmark == "cores.download" ? download(memory) : upload(memory, gpu);
  }
  visit.subject = {benchmark, kind == HostMemory::pinned ? "pinned" : "pageable",
                   bytes_param(gpu.bytes)};
  visit.subject.params.insert(
      {{"core", core.number()}, {"node", core.node}, {"cache", core.cache}});
  if (tells_near_) visit.subject.params["near"] = std::ranges::count(near_, core);
  if (small) visit.metric = Metric::latency;
  visit.clock = Clock::host;
  visit.prepare = [this, &memory, thread = core.number()] {
    set_thread_affinity({thread});
    // The first call after a move finds none of the driver's code in this core's caches.
    bench_->queue().upload(scratch_.span(), memory.source().pointer());
  };
  return visit;
}

NodeMemory& Visits::memory_near(const Core& core, HostMemory kind) {
  set_thread_affinity({core.number()});
  const std::uint64_t window = incoming_.bytes();
  return memories_
      .try_emplace({core.node, kind}, bench_->device(), host_data_, kind, window,
                   std::max(window, bench_->quick() ? 4 * MiB : 64 * MiB))
      .first->second;
}

Case Visits::upload(NodeMemory& memory, Span gpu) {
  const auto once = [this, &memory, gpu] {
    memory.advance();
    bench_->queue().upload(gpu, memory.source().pointer());
    bench_->queue().finish();
  };
  return {
      .bytes = gpu.bytes,
      .poison = [this, gpu] { bench_->data().poison(gpu); },
      .body = each_round(once),
      .check = [this, gpu](u64) { return bench_->data().check(gpu, seeded(NodeMemory::seed), 0); }};
}

Case Visits::ending_on_host(NodeMemory& memory, Formula formula,
                            const std::function<void()>& before) {
  const auto body = [=, this, &memory](u64 rounds) {
    for (u64 round = 0; round < rounds; ++round) {
      memory.advance();
      // Only the checked run is poisoned: the poison would lie in this core's cache.
      if (poisoning_) host_data_.poison(memory.destination());
      before();
      bench_->queue().download(memory.destination().pointer(), outgoing_.span());
      bench_->queue().finish();
    }
    poisoning_ = false;
  };
  return {.bytes = incoming_.bytes(),
          .poison = [this] { poisoning_ = true; },
          .body = body,
          .check = [=, this,
                    &memory](u64) { return host_data_.check(memory.destination(), formula, 0.5); }};
}

Case Visits::download(NodeMemory& memory) {
  bench_->data().fill(outgoing_.span(), NodeMemory::seed);
  return ending_on_host(memory, seeded(NodeMemory::seed), [] {});
}

Case Visits::round_trip(NodeMemory& memory) {
  Case trip =
      ending_on_host(memory, weighted_sum(trip_scalar, NodeMemory::seed, 0, 0), [this, &memory] {
        bench_->queue().upload(incoming_.span(), memory.source().pointer());
        scaler_.scale(bench_->queue(), outgoing_.span(), incoming_.span(), trip_scalar);
      });
  trip.poison = [this] {
    bench_->data().poison(incoming_.span());
    bench_->data().poison(outgoing_.span());
    poisoning_ = true;
  };
  trip.bytes *= 2;
  trip.flops = incoming_.bytes() / sizeof(float);
  trip.metric = Metric::latency;
  return trip;
}

}  // namespace gpudyno
