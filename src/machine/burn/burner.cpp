#include "machine/burn/burner.hpp"

#include <algorithm>
#include <chrono>

#include "core/units.hpp"
#include "embedded/burn_image.hpp"
#include "embedded/burn_source.hpp"
#include "machine/burn/kernels.hpp"

namespace gpudyno {
namespace {

/// The device idles while the host reads a batch's checks, so batches are long.
constexpr double batch_seconds = 0.1;
/// Memory traffic draws less power than GEMMs do.
constexpr std::uint64_t rounds_a_memory_step = 4;

}  // namespace

Burner::Burner(Device& device, double memory_share)
    : queue_(device.make_queue()),
      module_(device.load({embedded::burn_source(), embedded::burn_image(), burn_cpu_kernels()})),
      gemm_(device, *queue_, *module_),
      patterns_(device, *queue_, *module_, memory_share) {}

void Burner::flip_a_bit(Span memory) {
  const Span byte = memory.part(round_down(memory.bytes / 3, sizeof(float)), 1);
  const std::uint8_t flipped = read_back<std::uint8_t>(*queue_, byte).front() ^ 1U;
  queue_->upload(byte, &flipped);
  queue_->finish();
}

Batch Burner::burn(Plant plant) {
  const auto start = std::chrono::steady_clock::now();
  if (plant == Plant::memory) flip_a_bit(patterns_.next_stretch());
  for (std::uint64_t round = 1; round <= rounds_; ++round) {
    gemm_.multiply();
    if (plant == Plant::gemm && round == 1) flip_a_bit(gemm_.output());
    gemm_.check();
    if (round % rounds_a_memory_step == 0 && round < rounds_) patterns_.step();
  }
  Batch batch{.rounds = rounds_};
  batch.step_seconds = queue_->time([&] { patterns_.step(); }, Gate::open).value();
  batch.memory_passes = patterns_.passes();
  batch.wrong_rounds = gemm_.take_wrong_rounds();
  batch.wrong_byte = patterns_.take_fault();
  batch.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  const double fitting = static_cast<double>(rounds_) * batch_seconds / batch.seconds;
  rounds_ = static_cast<std::uint64_t>(std::clamp(fitting, 1.0, 256.0));
  return batch;
}

}  // namespace gpudyno
