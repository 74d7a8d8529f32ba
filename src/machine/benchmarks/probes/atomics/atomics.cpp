#include "core/format.hpp"
#include "embedded/atomics_image.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/probes/atomics/ledger.hpp"
#include "machine/benchmarks/probes/atomics/operands.hpp"
#include "machine/benchmarks/probes/chains.hpp"

namespace gpudyno {
namespace {

class AtomicProbe {
 public:
  explicit AtomicProbe(Bench& bench)
      : bench_(&bench),
        module_(bench.device().load({.cuda_image = embedded::atomics_image()})),
        geometry_(Geometry::linear(std::size_t{8} * bench.spec().sms, atomic_block_threads)),
        cells_(bench.device().allocate(threads() * sizeof(u64))),
        tallies_(bench.device().allocate(threads() * sizeof(u64))) {}

  [[nodiscard]] u64 threads() const { return threads_of(geometry_); }

  void measure(const std::string& space, u64 sharers) {
    if (!bench_->wants("atomics." + space)) return;
    for (const char* type : {"i32", "u32", "f32", "i64", "u64", "f64"}) {
      if (std::string_view(type) == "f64" && bench_->spec().architecture.starts_with("sm_5")) {
        bench_->skip(subject_of(space, {"add", type, sharers}),
                     "this GPU has no atomic add in f64");
        continue;
      }
      bench_->measure({declare(space, {"add", type, sharers}),
                       declare(space, {"exchange", type, sharers}),
                       declare(space, {"cas", type, sharers})});
    }
  }

 private:
  [[nodiscard]] Subject subject_of(const std::string& space, const AtomicLedger& blank) const {
    const Value sharers =
        blank.sharers == threads() ? Value("all") : Value(static_cast<i64>(blank.sharers));
    return {"atomics." + space, blank.operation, {{"type", blank.type}, {"sharers", sharers}}};
  }

  Case declare(const std::string& space, const AtomicLedger& blank) {
    Queue& queue = bench_->queue();
    const u64 sharers = blank.sharers;
    const Span cells = cells_.span().first(threads() / sharers * bytes_of_type(blank.type));
    const Span tallies = tallies_.span();
    const auto kernel = module_->kernel(formatted("{}_{}_{}", space, blank.operation, blank.type));
    const auto run = [=, this, &queue](u64 rounds) {
      queue.launch(*kernel, geometry_,
                   {cells, tallies, static_cast<u32>(sharers), static_cast<u32>(rounds)});
    };
    const auto check = [=, &queue](u64 rounds) {
      return check_atomics({blank.operation, blank.type, sharers, rounds * atomics_a_round,
                            read_back<u32>(queue, cells), read_back<u64>(queue, tallies)});
    };
    const u64 exact_rounds = (u64{1} << 24) / (sharers * atomics_a_round * largest_addend);
    return {.subject = subject_of(space, blank),
            .metric = Metric::flops,
            .flops = threads() * atomics_a_round,
            .poison = [this, tallies] { bench_->data().poison(tallies); },
            .prepare = [&queue, cells] { queue.fill(cells, 0); },
            .body = run,
            .check = check,
            .max_rounds = std::max<u64>(exact_rounds, 1)};
  }

  Bench* bench_;
  std::unique_ptr<Module> module_;
  Geometry geometry_;
  Buffer cells_;
  Buffer tallies_;
};

void run_atomics(Bench& bench) {
  AtomicProbe probe(bench);
  for (const u64 sharers : {1U, 4U, 32U, atomic_block_threads}) probe.measure("shared", sharers);
  for (const u64 sharers : {u64{1}, u64{4}, u64{32}, probe.threads()})
    probe.measure("global", sharers);
}

}  // namespace

Group atomics_group() {
  return {.name = "atomics",
          .extras = {"atomics.shared", "atomics.global"},
          .run = run_atomics,
          .applies = [](const Spec& spec) { return spec.is_cuda(); }};
}

}  // namespace gpudyno
