#include "spectrum/stream/sample_feed.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "spectrum/stream/block_reader.hpp"
#include "spectrum/stream/ring.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t cpu_block_samples = std::size_t{1} << 22;
/// A pipe may be a live receiver, whose hits should not wait long.
constexpr std::size_t pipe_block_bytes = 256 * KiB;
/// So much is read at a time, and looked through while it is in the core's cache.
constexpr std::size_t cached_bytes = 512 * KiB;

std::size_t useful_readers(Device& device, std::size_t threads) {
  if (device.spec().is_cpu()) return reading_cores(threads);
  // A GPU's search needs one core.
  return std::min({threads - 1, most_copiers, device.free_bytes() / 16 / gpu_block_bytes});
}

}  // namespace

SampleFeed::SampleFeed(Recording& recording, Device& device, const StreamJob& job,
                       bool counts_clipping)
    : recording_(recording),
      job_(job),
      counts_clipping_(counts_clipping),
      sample_bytes_(sample_bytes(recording.format())) {
  const bool on_gpu = !device.spec().is_cpu();
  const std::size_t of_file = on_gpu ? gpu_block_bytes / sample_bytes_ : cpu_block_samples;
  const std::uint64_t samples = std::max<std::uint64_t>(job.most_samples, 1);
  block_samples_ =
      std::min(samples, recording.seekable() ? of_file : pipe_block_bytes / sample_bytes_);
  blocks_ = (samples - 1) / block_samples_ + 1;
  if (recording.seekable())
    threads_ = std::clamp<std::size_t>(useful_readers(device, job.threads), 1, blocks_);
  slots_.resize(std::min(blocks_, on_gpu ? 2 * threads_ : threads_ + 1));
  memory_ = device.allocate(slots_.size() * block_samples_ * sample_bytes_);
  if (!on_gpu) return;

  const std::size_t lane_bytes = 2 * std::min(staging_chunk, block_samples_ * sample_bytes_);
  pinned_ = device.allocate_staging(threads_ * lane_bytes);
  for (std::size_t i = 0; i < threads_; ++i)
    lanes_.emplace_back(device.make_queue(), pinned_.span().part(i * lane_bytes, lane_bytes));
}

std::size_t SampleFeed::read(FedBlock& block, std::uint64_t first, std::size_t count, char* into) {
  for (std::size_t done = 0; done < count;) {
    const std::size_t wanted = std::min(count - done, cached_bytes / sample_bytes_);
    char* const piece = into + done * sample_bytes_;
    const Input input{piece, recording_.read(first + done, wanted, piece)};
    block.non_finite.add({recording_.format(), first + done, input});
    if (counts_clipping_)
      block.clipping.add({recording_.info().encoding, recording_.format(), input});
    done += input.count;
    if (input.count < wanted) return done;
  }
  return count;
}

void SampleFeed::read_block(std::size_t thread, std::uint64_t number) {
  const std::size_t slot = number % slots_.size();
  const std::uint64_t first = number * block_samples_;
  const std::size_t count = std::min(block_samples_, job_.most_samples - first);
  const Span to = memory_.span().part(slot * block_samples_ * sample_bytes_, count * sample_bytes_);
  FedBlock& block = slots_[slot] = {};
  const auto read_some = [&](std::size_t offset, std::size_t some, char* into) {
    return read(block, job_.first_sample + first + offset, some, into);
  };
  block.input = {to.pointer(), lanes_.empty() ? read_some(0, count, to.pointer<char>())
                                              : lanes_[thread].fill(to, sample_bytes_, read_some)};
}

void SampleFeed::run(const std::function<void(const FedBlock&)>& take,
                     const std::function<void()>& wait) {
  const auto deliver = [&](std::uint64_t number) {
    const FedBlock& block = slots_[number % slots_.size()];
    take(block);
    // A pipe ends by itself when interrupted, after the samples that have come.
    return block.input.count == block_samples_ && !(interrupted() && recording_.seekable());
  };
  run_in_order({.workers = threads_,
                .slots = slots_.size(),
                .items = blocks_,
                .prepare = std::bind_front(&SampleFeed::read_block, this),
                .deliver = deliver,
                .wait = wait,
                .stop = [this] { recording_.abandon(); }});
}

}  // namespace gpudyno::spectrum
