#include "machine/benchmarks/memory/reads.hpp"

#include <bit>
#include <numeric>

#include "core/format.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/memory/shape.h"
#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {
namespace {

constexpr std::uint64_t tile_bytes = TILE_WORDS * sizeof(u32);
constexpr u32 most_read_blocks = 1 << 20;
/// No GPU has a larger first cache.
constexpr std::uint64_t first_cache_bytes = 256 * KiB;

/// One block a unit: blocks that share a first cache fall into step and serve each other.
u32 resident_blocks(const Spec& spec) { return spec.is_cpu() ? spec.threads : spec.sms; }

/// A window this large does not fit the caches that a unit has to itself. With smaller ones those
/// caches would add up and hide the shared one; with larger ones, units would fall into step.
std::uint64_t private_cache_beaten(const Spec& spec) {
  const std::vector<std::uint64_t>& caches = spec.cache_bytes;
  return caches.size() >= 2 ? 4 * caches[caches.size() - 2] : 512 * KiB;
}

}  // namespace

TileReader::TileReader(Bench& bench, Module& module, Span data, u32 seed)
    : bench_(&bench), kernel_(module.kernel("read_tiles")), data_(data) {
  const auto tiles = static_cast<u32>(data.bytes / tile_bytes);
  sums_ = bench.device().allocate(std::max(tiles, most_read_blocks) * sizeof(u32));
  const auto reference = module.kernel("seeded_tile_sums");
  bench.queue().launch(*reference, cover(bench.spec(), tiles, 64, 64), {sums_.span(), tiles, seed});
  const auto sums = read_back<u32>(bench.queue(), sums_.span().first(tiles * sizeof(u32)));
  sums_before_.resize(sums.size() + 1);
  std::partial_sum(sums.begin(), sums.end(), sums_before_.begin() + 1);
}

Case TileReader::whole_array_case() const {
  const Spec& spec = bench_->spec();
  const auto tiles = static_cast<u32>(data_.bytes / tile_bytes);
  const u32 window = spec.is_cpu() ? ceil_div(tiles, spec.threads) : 2;
  const Pass pass{tiles, static_cast<u32>(ceil_div(tiles, window)), 256, window};
  Case read = declare("memory.read", pass);
  read.rated_limit = spec.rated.memory;
  read.headline = Headline::yes;
  read.body = each_round([this, pass] { launch(pass); });
  read.check = [this, pass](std::uint64_t) { return check(pass); };
  return read;
}

TileReader::Pass TileReader::resident_pass(u32 tiles) const {
  const Spec& spec = bench_->spec();
  const u32 blocks = resident_blocks(spec);
  const auto threads = std::bit_floor(std::min<u32>(MOST_READ_THREADS, kernel_->max_threads()));
  const u32 window = std::min<u64>(
      tiles, std::max(ceil_div(tiles, blocks), private_cache_beaten(spec) / tile_bytes));
  return {tiles, blocks, threads, window};
}

Case TileReader::working_set_case(std::uint64_t bytes) const {
  const auto tiles = static_cast<u32>(bytes / tile_bytes);
  // Past the first cache a GPU gets short blocks, which it starts in order. Warps that stayed and
  // went round would drift apart, until what the leaders need fits a nearer cache.
  const bool streamed = bench_->spec().gpu && bytes > first_cache_bytes;
  const Pass once = streamed ? Pass{tiles, tiles / 2, 256, 2} : resident_pass(tiles);
  const auto pass = [once, streamed](std::uint64_t rounds) {
    Pass repeated = once;
    (streamed ? repeated.shifts : repeated.laps) = static_cast<u32>(rounds);
    return repeated;
  };
  Case read = declare("memory.cache", once);
  read.body = [this, pass](std::uint64_t rounds) { launch(pass(rounds)); };
  read.check = [this, pass](std::uint64_t rounds) { return check(pass(rounds)); };
  read.max_rounds = streamed ? most_read_blocks / (tiles / 2) : 100'000;
  return read;
}

Case TileReader::declare(const std::string& benchmark, Pass pass) const {
  return {.subject = {benchmark, "vector", bytes_param(pass.tiles * tile_bytes)},
          .bytes = tile_bytes * pass.blocks() * pass.window,
          .poison = [this] { bench_->data().poison(sums_.span()); }};
}

void TileReader::launch(Pass pass) const {
  bench_->queue().launch(
      *kernel_, Geometry::linear(pass.blocks(), pass.threads),
      {data_, pass.tiles, pass.window, pass.window * pass.laps, sums_.span(), pass.windows});
}

Check TileReader::check(Pass pass) const {
  const auto sums =
      read_back<u32>(bench_->queue(), sums_.span().first(pass.blocks() * sizeof(u32)));
  for (u64 block = 0; block < pass.blocks(); ++block) {
    const u64 start = WINDOW_START(block % pass.windows, pass.windows, pass.tiles, pass.window);
    const u32 expected = pass.laps * (sums_before_[start + pass.window] - sums_before_[start]);
    if (sums[block] == expected) continue;
    return check_equal(formatted("the sum that block {} read", block), sums[block], expected);
  }
  return {.error = UlpError{}};
}

}  // namespace gpudyno
