#include "benchmarks/transfer/between_cards.hpp"

#include <deque>

#include "benchmarks/sizes.hpp"
#include "benchmarks/transfer/route.hpp"
#include "core/units.hpp"
#include "device/cuda/cuda.hpp"
#include "device/devices.hpp"

namespace gpudyno {
namespace {

std::uint64_t bytes_a_card(const Bench& bench) { return bench.quick() ? 32 * MiB : 128 * MiB; }

std::optional<double> sum_of_links(const std::vector<Spec>& cards) {
  double sum = 0;
  for (const Spec& card : cards) {
    if (!card.rated.link) return std::nullopt;
    sum += *card.rated.link;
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

void measure_all_cards_at_once(Bench& bench, Device& host) {
  const std::vector<Spec>& cards = bench.cards();
  if (cards.size() < 2) {
    bench.skip({"transfer.together"}, "it needs two cards or more");
    return;
  }
  if (cards.front().id != bench.spec().id) return;

  std::vector<std::unique_ptr<Device>> devices;
  std::deque<Route> routes;
  for (const Spec& card : cards) {
    devices.push_back(open_device(card));
    routes.emplace_back(host, *devices.back(), HostMemory::pinned, bytes_a_card(bench));
  }
  for (const Direction direction : {Direction::upload, Direction::download}) {
    std::vector<Leg> legs;
    legs.reserve(routes.size());
    for (const Route& route : routes) legs.push_back({&route, direction});
    Case all = simultaneous_case({"transfer.together",
                                  direction == Direction::upload ? "upload" : "download",
                                  {{"cards", std::ssize(cards)}}},
                                 legs);
    all.rated_limit = sum_of_links(cards);
    bench.measure({all});
  }
}

void measure_card_to_card(Bench& bench) {
  bool paired = false;
  for (const Spec& card : bench.cards()) {
    if (!bench.spec().is_cuda() || !card.is_cuda() || card.id == bench.spec().id) continue;
    const auto peer = open_device(card);
    halve_until_it_fits(bytes_a_card(bench), MiB,
                        [&](std::uint64_t bytes) { measure_pair(bench, *peer, bytes); });
    paired = true;
  }
  if (!paired) bench.skip({"transfer.peer"}, "it needs two CUDA cards or more");
}

}  // namespace gpudyno
