#include <bit>

#include "core/format.hpp"
#include "core/units.hpp"
#include "embedded/access_image.hpp"
#include "embedded/access_source.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "machine/benchmarks/probes/access/sectors.hpp"
#include "machine/benchmarks/probes/chains.hpp"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

constexpr u32 access_seed = 11;
constexpr std::array<u32, 3> word_sizes{4, 8, 16};

std::vector<u32> expected_shared_sums(u32 word_bytes, u32 stride, u64 rounds) {
  const u32 parts = word_bytes / sizeof(u32);
  std::vector<u32> from_start(SHARED_SPAN);
  for (u32 start = 0; start < SHARED_SPAN; ++start) {
    for (u32 i = 0; i < SHARED_READS * parts; ++i) {
      const u32 index = (start + 32 * (i / parts)) * parts + i % parts;
      from_start[start] += bits_of_float(seeded_float(access_seed, index));
    }
  }
  std::vector<u32> sums(32);
  for (u32 round = 0; round < rounds; ++round) {
    for (u32 lane = 0; lane < 32; ++lane)
      sums[lane] += from_start[shared_start(lane, stride, round)];
  }
  return sums;
}

/// Each of its measurements races the three sizes of word.
class AccessProbe {
 public:
  explicit AccessProbe(Bench& bench)
      : bench_(&bench),
        module_(bench.device().load({embedded::access_source(), embedded::access_image()})),
        reference_(module_->kernel("expected_sums")),
        sums_(word_a_thread(bench, whole_waves(bench.spec()))),
        data_(std::move(allocate_arrays(bench.device(), 1).front())) {
    bench.data().fill(data_.span(), access_seed);
  }

  void measure_global(const std::string& benchmark, const Params& params, Walk walk) {
    if (!bench_->wants(benchmark)) return;
    std::vector<Case> words;
    words.reserve(word_sizes.size());
    for (const u32 word_bytes : word_sizes) {
      words.push_back(global_case({benchmark, word_name(word_bytes), params}, word_bytes, walk));
    }
    bench_->measure(words);
  }

  void measure_shared(u32 stride) {
    if (!bench_->wants("access.shared")) return;
    const Spec& spec = bench_->spec();
    std::vector<Case> words;
    words.reserve(word_sizes.size());
    for (const u32 word_bytes : word_sizes) {
      Case& read = words.emplace_back(chain_case(
          *bench_, sums_.span(),
          {.subject = {"access.shared", word_name(word_bytes), {{"stride", i64{stride}}}},
           .kernel = module_->kernel(formatted("read_shared_{}", 8 * word_bytes)),
           .geometry = whole_waves(spec),
           .more_arguments = {data_.span(), stride},
           .expected = [=](u64 rounds) {
             return expected_shared_sums(word_bytes, stride, rounds);
           }}));
      read.metric = Metric::bandwidth;
      read.bytes = threads_of(whole_waves(spec)) * SHARED_READS * word_bytes;
      // 32 banks give 4 bytes per clock each. A broadcast delivers more than it reads.
      if (spec.is_cuda() && spec.clock_hz && stride > 0) {
        read.rated_limit = 128 * *spec.clock_hz * spec.sms;
      }
    }
    bench_->measure(words);
  }

 private:
  static std::string word_name(u32 word_bytes) { return formatted("{}-bit", 8 * word_bytes); }

  /// Whatever the walk, its reads span the array, so that the cache cannot hold them.
  Case global_case(Subject subject, u32 word_bytes, Walk walk) {
    const Spec& spec = bench_->spec();
    const u64 words = data_.bytes() / word_bytes;
    u64 reads = (words - walk.offset) / std::max(walk.stride, 1U);
    if (walk.scatter_mask != 0) {
      walk.scatter_mask = std::bit_floor(words) - 1;
      reads = data_.bytes() / 128;
    }
    Geometry geometry = whole_waves(spec);
    geometry.blocks[0] = std::clamp<u64>(reads / 256 / 8, 1, geometry.blocks[0]);
    const auto turns = static_cast<u32>(round_down(reads / threads_of(geometry), 8));
    reads = turns * threads_of(geometry);

    Queue& queue = bench_->queue();
    const Span sums = sums_.span().first(threads_of(geometry) * sizeof(u32));
    const auto kernel = module_->kernel(formatted("read_global_{}", 8 * word_bytes));
    const auto run = [=, this, &queue] {
      queue.launch(*kernel, geometry, {sums, data_.span(), walk, turns});
    };
    const auto check = [=, this, &queue](u64) {
      const std::vector<u32> found = read_back<u32>(queue, sums);
      queue.fill(sums, 0);
      queue.launch(*reference_, geometry, {sums, access_seed, word_bytes / 4, walk, turns});
      return check_repeats(found, read_back<u32>(queue, sums));
    };
    Case read{.subject = std::move(subject),
              .bytes = reads * word_bytes,
              .poison = [this, sums] { bench_->data().poison(sums); },
              .body = each_round(run),
              .check = check};
    if (spec.is_cuda()) read.moved_bytes = reads / 32 * bytes_moved_a_warp(walk, word_bytes);
    if (walk.stride > 0) read.rated_limit = spec.rated.memory;
    return read;
  }

  Bench* bench_;
  std::unique_ptr<Module> module_;
  std::shared_ptr<Kernel> reference_;
  Buffer sums_;
  Buffer data_;
};

void run_access(Bench& bench) {
  AccessProbe probe(bench);
  for (const u32 stride : {1, 2, 4, 8, 16, 32}) {
    probe.measure_global("access.stride", {{"stride", i64{stride}}}, {.stride = stride});
  }
  for (const u32 offset : {0, 1, 2, 8}) {
    probe.measure_global("access.offset", {{"offset", i64{offset}}}, {1, offset});
  }
  const std::map<std::string, Walk> patterns{{"in order", {.stride = 1}},
                                             {"permuted", {.stride = 1, .permuted = 1}},
                                             {"one address", {.stride = 0}},
                                             {"random", {.stride = 1, .scatter_mask = 1}}};
  for (const auto& [name, walk] : patterns) {
    probe.measure_global("access.pattern", {{"pattern", name}}, walk);
  }
  for (const u32 stride : {0, 1, 2, 4, 8, 16, 32, 33}) probe.measure_shared(stride);
}

}  // namespace

Group access_group() {
  return {.name = "access",
          .extras = {"access.stride", "access.offset", "access.pattern", "access.shared"},
          .run = run_access,
          .applies = [](const Spec& spec) { return !spec.is_cpu(); }};
}

}  // namespace gpudyno
