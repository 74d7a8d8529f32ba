#include "machine/benchmarks/transfer/between_gpus.hpp"

#include <deque>

#include "core/units.hpp"
#include "device/cuda/cuda.hpp"
#include "device/devices.hpp"
#include "machine/benchmarks/sizes.hpp"
#include "machine/benchmarks/transfer/route.hpp"

namespace gpudyno {
namespace {

std::uint64_t bytes_per_gpu(const Bench& bench) { return bench.quick() ? 32 * MiB : 128 * MiB; }

std::optional<double> sum_of_links(const std::vector<Spec>& gpus) {
  double sum = 0;
  for (const Spec& gpu : gpus) {
    if (!gpu.rated.link) return std::nullopt;
    sum += *gpu.rated.link;
  }
  return sum;
}

void measure_pair(Bench& bench, Device& peer, std::uint64_t bytes) {
  const bool direct = enable_peer_access(bench.device(), peer);
  enable_peer_access(peer, bench.device());
  Endpoint from(bench.device(), bench.device().allocate(bytes));
  Endpoint to(peer, peer.allocate(bytes));
  Subject subject{"transfer.peer", direct ? "direct" : "through-host", bytes_param(bytes)};
  subject.params["to"] = peer.spec().id;
  bench.measure(
      {{.subject = subject,
        .bytes = bytes,
        .poison = [&] { reset_transfer(from, to, bytes); },
        .body = each_round([&] { bench.queue().copy(to.memory.span(), from.memory.span()); }),
        .check = [&](std::uint64_t) { return check_transfer(to, bytes); },
        .clock = Clock::host}});
}

}  // namespace

void measure_all_gpus_at_once(Bench& bench, Device& host) {
  const std::vector<Spec>& gpus = bench.gpus();
  if (gpus.size() < 2) {
    bench.skip({"transfer.together"}, "it needs two GPUs or more");
    return;
  }
  if (gpus.front().id != bench.spec().id) return;

  std::vector<std::unique_ptr<Device>> devices;
  std::deque<Route> routes;
  for (const Spec& gpu : gpus) {
    devices.push_back(open_device(gpu));
    routes.emplace_back(host, *devices.back(), HostMemory::pinned, bytes_per_gpu(bench));
  }
  for (const Direction direction : {Direction::upload, Direction::download}) {
    std::vector<Leg> legs;
    legs.reserve(routes.size());
    for (const Route& route : routes) legs.push_back({&route, direction});
    Case all = simultaneous_case({"transfer.together",
                                  direction == Direction::upload ? "upload" : "download",
                                  {{"cards", std::ssize(gpus)}}},
                                 legs);
    all.rated_limit = sum_of_links(gpus);
    bench.measure({all});
  }
}

void measure_gpu_to_gpu(Bench& bench) {
  bool paired = false;
  for (const Spec& gpu : bench.gpus()) {
    if (!bench.spec().is_cuda() || !gpu.is_cuda() || gpu.id == bench.spec().id) continue;
    const auto peer = open_device(gpu);
    halve_until_it_fits(bytes_per_gpu(bench), MiB,
                        [&](std::uint64_t bytes) { measure_pair(bench, *peer, bytes); });
    paired = true;
  }
  if (!paired) bench.skip({"transfer.peer"}, "it needs two CUDA GPUs or more");
}

}  // namespace gpudyno
