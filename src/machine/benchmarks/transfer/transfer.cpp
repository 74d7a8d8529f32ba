#include <deque>
#include <set>

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/cuda/cuda.hpp"
#include "device/devices.hpp"
#include "device/nvlink.hpp"
#include "machine/benchmarks/catalog.hpp"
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
        .rated_limit =
            direct ? nvlink_bandwidth(bench.spec(), {peer.spec().pci_address}) : std::nullopt,
        .poison = [&] { reset_transfer(from, to, bytes); },
        .body = each_round([&] { bench.queue().copy(to.memory.span(), from.memory.span()); }),
        .check = [&](std::uint64_t) { return check_transfer(to, bytes); },
        .clock = Clock::host}});
}

/// Their rate together, which the first GPU records for all.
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

/// From this GPU to each other one.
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

std::uint64_t headline_bytes(const Bench& bench) { return bench.quick() ? 32 * MiB : 256 * MiB; }

std::uint64_t largest_bytes(const Bench& bench, const std::string& benchmark) {
  return bench.series(benchmark) && !bench.quick() ? GiB : headline_bytes(bench);
}

Case one_way_case(Bench& bench, const Subject& subject, const Route& route, Direction direction,
                  std::uint64_t bytes) {
  // A pageable copy blocks the host, and its end is known only by waiting.
  const bool blocks = subject.variant != "pinned";
  const bool staged = subject.variant == "staged";
  const auto move = [=, &bench, &route] {
    if (staged) {
      route.move_staged(direction, bytes, bench.queue());
      return;
    }
    route.start(direction, bytes, bench.queue());
    if (blocks) bench.queue().finish();
  };
  const bool headline = bytes == std::min(headline_bytes(bench), route.capacity());
  return {.subject = subject,
          .bytes = bytes,
          .rated_limit = bench.spec().rated.link,
          .headline = headline ? Headline::yes : Headline::no,
          .poison = [=, &route] { route.reset(direction, bytes); },
          .body = each_round(move),
          .check = [=, &route](std::uint64_t) { return route.check(direction, bytes); },
          .clock = blocks ? Clock::host : Clock::device};
}

void measure_one_way(Bench& bench, const std::string& benchmark, Direction direction,
                     const Route& pinned, const Route& pageable) {
  if (!bench.wants(benchmark)) return;
  std::set<std::uint64_t> sizes{std::min(headline_bytes(bench), pinned.capacity()),
                                std::min(headline_bytes(bench), pageable.capacity())};
  if (bench.series(benchmark)) {
    for (std::uint64_t bytes = 8; bytes <= largest_bytes(bench, benchmark); bytes *= 8) {
      sizes.insert(bytes);
    }
  }
  for (const std::uint64_t bytes : sizes) {
    std::vector<Case> variants;
    for (const std::string variant : {"pinned", "pageable", "staged"}) {
      const Route* route = variant == "pinned" ? &pinned : &pageable;
      const Subject subject{benchmark, variant, bytes_param(bytes)};
      if (bytes <= route->capacity()) {
        variants.push_back(one_way_case(bench, subject, *route, direction, bytes));
      } else if (bench.series(benchmark)) {
        bench.skip(subject, formatted("{} copies of more than {} did not fit in memory",
                                      subject.variant, format_bytes(route->capacity())));
      }
    }
    bench.measure(variants);
  }
}

void measure_each_way(Bench& bench, Device& host) {
  const std::uint64_t bytes =
      std::max(largest_bytes(bench, "transfer.upload"), largest_bytes(bench, "transfer.download"));
  const Route pinned(host, bench.device(), HostMemory::pinned, bytes);
  const Route pageable(host, bench.device(), HostMemory::pageable, bytes);
  measure_one_way(bench, "transfer.upload", Direction::upload, pinned, pageable);
  measure_one_way(bench, "transfer.download", Direction::download, pinned, pageable);
}

void measure_both_ways(Bench& bench, Device& host) {
  // Trying the whole first leaves room for the second half of a small allowance.
  const std::uint64_t bytes =
      Route(host, bench.device(), HostMemory::pinned, headline_bytes(bench)).capacity() / 2;
  const Route up(host, bench.device(), HostMemory::pinned, bytes);
  const Route down(host, bench.device(), HostMemory::pinned, bytes);
  Case both = simultaneous_case({"transfer.duplex", "pinned"},
                                {{&up, Direction::upload}, {&down, Direction::download}});
  if (const std::optional<double> link = bench.spec().rated.link) both.rated_limit = 2 * *link;
  bench.measure({both});
}

void run_transfer(Bench& bench) {
  const auto host = open_device("cpu");
  if (bench.wants("transfer.upload") || bench.wants("transfer.download")) {
    measure_each_way(bench, *host);
  }
  if (bench.wants("transfer.duplex")) measure_both_ways(bench, *host);
  if (bench.wants("transfer.together")) measure_all_gpus_at_once(bench, *host);
  if (bench.wants("transfer.peer")) measure_gpu_to_gpu(bench);
}

}  // namespace

Group transfer_group() {
  return {.name = "transfer",
          .headlines = {"transfer.upload", "transfer.download"},
          .extras = {"transfer.duplex", "transfer.together", "transfer.peer"},
          .run = run_transfer,
          .applies = [](const Spec& spec) { return !spec.is_cpu(); },
          .load = Load::traffic,
          .shared = {"transfer"}};
}

}  // namespace gpudyno
