#include "machine/burn/burner.hpp"

#include <algorithm>
#include <chrono>

#include "core/rated.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

/// The device idles while the host reads a batch's checks, so batches are long.
constexpr double batch_seconds = 0.1;
/// Memory traffic draws less power than GEMMs do.
constexpr std::uint64_t rounds_a_memory_step = 4;
/// The main type keeps most of the time, so that its rate and the clock belong together.
constexpr double other_type_seconds = 0.008;
constexpr std::uint32_t other_type_size = 4096;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

Burner::Burner(Device& device, double memory_share)
    : queue_(device.make_queue()),
      module_(load_tensor_kernels(device)),
      gemm_(device, *queue_, *module_, hottest_gemm(device, *queue_, *module_)),
      other_types_(open_other_types(device)),
      vote_(device.spec().is_cuda() ? std::make_optional<SmVote>(device, *queue_) : std::nullopt),
      patterns_(device, *queue_, memory_share) {}

/// Some GPUs fail in one type only.
std::vector<Burner::OtherType> Burner::open_other_types(Device& device) {
  std::vector<OtherType> others;
  for (const std::string type : tensor_types) {
    if (!device.spec().is_cuda() || !tensor_rate(device.spec(), type)) continue;
    if (type == gemm_.subject("").text("type")) continue;
    try {
      others.push_back(
          {{device, *queue_, *module_, library_gemm(device, *queue_, type, other_type_size)}});
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::failure) throw;
    }
  }
  return others;
}

void Burner::add_interludes(Batch& batch, Plant plant) {
  const auto start = std::chrono::steady_clock::now();
  for (OtherType& other : other_types_) {
    const auto rounds = [&] {
      for (std::uint64_t round = 0; round < other.rounds; ++round) {
        other.gemm.multiply();
        other.gemm.check();
      }
    };
    const double each =
        queue_->time(rounds, Gate::open).value() / static_cast<double>(other.rounds);
    batch.interludes.push_back({other.gemm.subject("burn.types"), other.gemm.flops(), each,
                                other.gemm.take_wrong_rounds() > 0 ? "a GEMM came out wrong" : ""});
    other.rounds = static_cast<std::uint64_t>(std::clamp(other_type_seconds / each, 1.0, 64.0));
  }
  if (vote_) {
    vote_->poison();
    const double seconds =
        queue_->time([&] { vote_->launch(plant == Plant::sm); }, Gate::open).value();
    const Check counted = vote_->count();
    batch.interludes.push_back({SmVote::subject(), 0, seconds, counted.fault, counted.remark});
  }
  batch.interlude_seconds = seconds_since(start);
}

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
  batch.seconds = seconds_since(start);
  add_interludes(batch, plant);

  const double fitting = static_cast<double>(rounds_) * batch_seconds / batch.seconds;
  rounds_ = static_cast<std::uint64_t>(std::clamp(fitting, 1.0, 256.0));
  return batch;
}

}  // namespace gpudyno
