#include "machine/benchmarks/integrity/vote.hpp"

#include "core/format.hpp"
#include "core/rated.hpp"
#include "core/units.hpp"
#include "embedded/vote_image.hpp"
#include "machine/benchmarks/catalog.hpp"

namespace gpudyno {
namespace {

/// Enough that an SM holds one block at a time, also where it has threads for two.
std::size_t vote_shared_bytes(const Spec& gpu) {
  const int capability = compute_capability(gpu.architecture).value_or(0);
  if (capability == 80 || capability / 10 == 9 || capability / 10 == 10) return 128 * KiB;
  return capability >= 70 ? 60 * KiB : 40 * KiB;
}

void run_integrity(Bench& bench) {
  SmVote vote(bench.device(), bench.queue());
  const auto check = [&](std::uint64_t) {
    Check counted = vote.count();
    for (int more = 0; more < (bench.series("integrity.vote") ? 500 : 24) && counted.right();
         ++more) {
      vote.poison();
      vote.launch();
      counted = vote.count();
    }
    return counted;
  };
  bench.measure({{.subject = SmVote::subject(),
                  .metric = Metric::latency,
                  .headline = Headline::yes,
                  .poison = [&] { vote.poison(); },
                  .body = each_round([&] { vote.launch(); }),
                  .check = check,
                  .max_rounds = 1}},
                Effort::quick());
}

}  // namespace

// The driver deals blocks to idle SMs, so two waves reach them all.
SmVote::SmVote(Device& device, Queue& queue)
    : queue_(&queue),
      kernel_(device.load({.cuda_image = embedded::vote_image()})->kernel("vote")),
      geometry_(Geometry::linear(2 * device.spec().sms, vote_threads)),
      ballots_(device.allocate(geometry_.blocks[0] * sizeof(Ballot))) {
  geometry_.shared_bytes = vote_shared_bytes(device.spec());
}

void SmVote::poison() { queue_->fill(ballots_.span(), 0xff); }

void SmVote::launch(bool plant) {
  queue_->launch(*kernel_, geometry_,
                 {ballots_.span(), ++seed_, static_cast<u32>(geometry_.shared_bytes / sizeof(u32)),
                  plant ? some_sm_ : no_sm});
}

Check SmVote::count() {
  const std::vector<Ballot> ballots = read_back<Ballot>(*queue_, ballots_.span());
  some_sm_ = ballots[ballots.size() / 3].sm;
  Check counted{tally_.count(ballots)};
  if (counted.right()) counted.error = UlpError{};
  counted.remark = tally_.laggards();
  if (const std::size_t sms = geometry_.blocks[0] / 2;
      counted.remark.empty() && tally_.voters() < sms) {
    counted.remark = formatted("only {} of its {} SMs were reached", tally_.voters(), sms);
  }
  return counted;
}

Group integrity_group() {
  return {.name = "integrity",
          .headlines = {"integrity.vote"},
          .run = run_integrity,
          .applies = [](const Spec& spec) { return spec.is_cuda(); }};
}

}  // namespace gpudyno
