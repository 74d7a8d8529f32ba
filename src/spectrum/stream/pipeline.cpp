#include "spectrum/stream/pipeline.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "core/interrupt.hpp"
#include "core/units.hpp"
#include "device/staging/uncached_copy.hpp"
#include "spectrum/stream/blocks.hpp"
#include "spectrum/stream/ring.hpp"
#include "spectrum/stream/stream_context.hpp"

namespace gpudyno::spectrum {
namespace {

/// For blocks and plans together. One worker runs even if it needs more.
constexpr std::size_t pipeline_memory = GiB;
/// An estimate of a plan's tables and scratch.
constexpr std::size_t plan_bytes_per_point = 96;
/// A thread copies about 5 GB/s out of the page cache, so this many fill any link.
constexpr std::size_t most_copiers = 16;
/// Enough to keep the link busy while a block is computed. Each holds GPU memory for every lane.
constexpr std::size_t most_gpu_contexts = 3;

struct BlockSlot {
  Span memory;                  // For the samples.
  std::vector<Output> outputs;  // One a lane.
  std::size_t samples = 0;
  Steps steps;
  std::exception_ptr error;
};

constexpr std::size_t padded(std::size_t bytes) { return 256 * ceil_div(bytes, 256); }

}  // namespace

class BlockPipeline::State {
 public:
  State(Recording& recording, Device& device, StreamJob job)
      : recording_(recording),
        device_(device),
        job_(std::move(job)),
        on_gpu_(!device.spec().is_cpu()),
        sample_bytes_(sample_bytes(recording.format())),
        blocks_(cut()) {
    count_workers();
    allocate();
  }

  const Plan& plan(std::size_t lane) { return contexts_.front().plan(lane); }

  std::uint64_t run(const Consumer& consumer) {
    Ring ring(slots_.size());
    std::vector<std::jthread> threads;
    // Runs before the threads are joined, however this function is left.
    const Handle<Ring*> closer(&ring, [this](Ring* open) {
      open->close();
      recording_.abandon();
    });
    threads.reserve(workers_);
    for (std::size_t i = 0; i < workers_; ++i) {
      threads.emplace_back([&, i] { work(contexts_[i % contexts_.size()], ring, consumer); });
    }

    std::uint64_t done = 0;
    for (std::uint64_t block = 0;; ++block) {
      while (!ring.await_oldest(std::chrono::milliseconds(50))) consumer.tick(done);
      BlockSlot& slot = slot_of(block);
      if (slot.error) std::rethrow_exception(slot.error);
      if (piecewise_context_) add_pieces(*piecewise_context_, slot, block, consumer);
      run_steps(slot.steps);
      done += std::min(slot.samples, blocks_.size());
      consumer.tick(done);
      // A pipe ends by itself when interrupted, after the samples that have come.
      if (slot.samples < blocks_.size() || (interrupted() && recording_.seekable())) return done;
      ring.release_oldest();
    }
  }

 private:
  Blocks cut() {
    for (Options& options : job_.lanes) options.threads = 1;
    contexts_.emplace_back(device_, job_.lanes);
    std::vector<BlockLane> lanes;
    lanes.reserve(job_.lanes.size());
    for (std::size_t i = 0; i < job_.lanes.size(); ++i) lanes.emplace_back(plan(i));
    // A core's block stays in its cache; a GPU's outweighs the calls that move it. A pipe may be
    // a live receiver, whose hits should not wait long.
    const std::size_t suited = recording_.seekable() && on_gpu_ ? 2 * MiB : 256 * KiB;
    return {lanes, (job_.block_bytes > 0 ? job_.block_bytes : suited) / sample_bytes_,
            job_.with_spectra};
  }

  [[nodiscard]] std::size_t spectra_floats(const BlockLane& lane) const {
    return job_.with_spectra ? blocks_.most_rows(lane) * lane.bins : 0;
  }

  [[nodiscard]] std::size_t slot_bytes() const {
    std::size_t bytes = padded(blocks_.capacity() * sample_bytes_);
    for (const BlockLane& lane : blocks_.lanes()) {
      bytes += padded(spectra_floats(lane) * sizeof(float)) +
               padded(blocks_.most_rows(lane) * lane.spike_slots * sizeof(Spike));
    }
    return bytes;
  }

  void count_workers() {
    std::size_t plan_bytes = 0;
    std::vector<Options> piecewise = job_.lanes;
    for (std::size_t i = 0; i < job_.lanes.size(); ++i) {
      const std::size_t bytes = plan_bytes_per_point * job_.lanes[i].length;
      if (!blocks_.lanes()[i].piecewise) plan_bytes += bytes;
      // Such rows are summed in order, so their one plan gets all the threads.
      piecewise[i].threads =
          static_cast<int>(std::clamp<std::size_t>(pipeline_memory / 2 / bytes, 1, job_.threads));
    }
    if (std::ranges::any_of(blocks_.lanes(), &BlockLane::piecewise)) {
      piecewise_context_ = std::make_unique<StreamContext>(device_, piecewise);
    }

    const std::size_t useful =
        on_gpu_ ? std::clamp<std::size_t>(job_.threads, 2, most_copiers) : job_.threads;
    const std::size_t affordable = pipeline_memory / (2 * slot_bytes() + plan_bytes);
    const std::size_t needed = ceil_div(job_.most_samples, blocks_.size());
    workers_ = std::max<std::size_t>(1, std::min({useful, affordable, needed}));
    const std::size_t contexts =
        on_gpu_ ? std::min(workers_, ceil_div(most_gpu_contexts, job_.lanes.size())) : workers_;
    while (contexts_.size() < contexts) contexts_.emplace_back(device_, job_.lanes);
  }

  void allocate() {
    // Two slots a worker, so that one slow block does not stall the others. Pinning is slow, and
    // slower in small pieces.
    slots_.resize(2 * workers_);
    host_memory_ = device_.allocate_pinned(slots_.size() * slot_bytes());
    std::size_t used = 0;
    const auto take = [&](std::size_t bytes) {
      return host_memory_.span().part(std::exchange(used, used + padded(bytes)), bytes);
    };
    for (BlockSlot& slot : slots_) {
      slot.memory = take(blocks_.capacity() * sample_bytes_);
      for (const BlockLane& lane : blocks_.lanes()) {
        const std::size_t floats = spectra_floats(lane);
        const std::size_t spikes = blocks_.most_rows(lane) * lane.spike_slots;
        slot.outputs.push_back({{take(floats * sizeof(float)).pointer<float>(), floats},
                                {take(spikes * sizeof(Spike)).pointer<Spike>(), spikes}});
      }
    }
  }

  BlockSlot& slot_of(std::uint64_t block) { return slots_[block % slots_.size()]; }

  void work(StreamContext& context, Ring& ring, const Consumer& consumer) {
    while (true) {
      // A pipe's blocks are read in the order in which they are claimed.
      std::unique_lock turn(pipe_mutex_, std::defer_lock);
      if (!recording_.seekable()) turn.lock();
      const std::optional<std::uint64_t> block = ring.claim();
      if (!block) return;
      BlockSlot& slot = slot_of(*block);
      try {
        read(slot, *block);
        if (turn.owns_lock()) turn.unlock();
        if (slot.samples > 0) compute(context, slot, *block, consumer);
      } catch (...) {
        slot.error = std::current_exception();
        ring.close();
      }
      ring.publish(*block);
    }
  }

  /// The system's copy would leave the block in this core's cache, from where the GPU fetches it
  /// slowly. So that copy goes to a small buffer, and one of ours on to memory.
  std::size_t read_uncached(std::uint64_t first, std::size_t count, char* into) {
    thread_local std::vector<char> piece(256 * KiB);
    for (std::size_t done = 0; done < count;) {
      const std::size_t wanted = std::min(count - done, piece.size() / sample_bytes_);
      const std::size_t got = recording_.read(first + done, wanted, piece.data());
      uncached_copy(into + done * sample_bytes_, piece.data(), got * sample_bytes_);
      done += got;
      if (got < wanted) return done;
    }
    return count;
  }

  void read(BlockSlot& slot, std::uint64_t block) {
    const std::uint64_t first = block * blocks_.size();
    const std::size_t wanted = std::min(blocks_.samples_read(block),
                                        job_.most_samples - std::min(job_.most_samples, first));
    char* const into = slot.memory.pointer<char>();
    if (recording_.seekable()) {
      slot.samples = on_gpu_ ? read_uncached(job_.first_sample + first, wanted, into)
                             : recording_.read(job_.first_sample + first, wanted, into);
      return;
    }
    // A pipe gives nothing twice, so what earlier blocks read beyond their own is carried over.
    const std::size_t carried = carry_.copy(into, carry_.size()) / sample_bytes_;
    slot.samples = carried;
    if (wanted > carried) {
      slot.samples += recording_.read(job_.first_sample + first + carried, wanted - carried,
                                      into + carry_.size());
    }
    carry_.assign(into + std::min(slot.samples, blocks_.size()) * sample_bytes_,
                  into + slot.samples * sample_bytes_);
  }

  const char* load(StreamContext& context, const BlockSlot& slot) const {
    return context.load(slot.memory.first(slot.samples * sample_bytes_), slot.memory.bytes);
  }

  [[nodiscard]] RowBatch rows_of(const BlockSlot& slot, std::size_t lane, std::uint64_t first,
                                 std::size_t count) const {
    const BlockLane& shape = blocks_.lanes()[lane];
    const Output& output = slot.outputs[lane];
    return {lane, first, count, output.spectra.first(job_.with_spectra ? count * shape.bins : 0),
            output.spikes.first(count * shape.spike_slots)};
  }

  void compute(StreamContext& context, BlockSlot& slot, std::uint64_t block,
               const Consumer& consumer) {
    consumer.samples(job_.first_sample + block * blocks_.size(),
                     {slot.memory.pointer(), std::min(slot.samples, blocks_.size())}, slot.steps);
    std::vector<RowBatch> made;
    {
      const std::lock_guard lock(context.mutex);
      const char* samples = nullptr;
      for (std::size_t i = 0; i < job_.lanes.size(); ++i) {
        const Share share = blocks_.share(blocks_.lanes()[i], block, slot.samples);
        if (blocks_.lanes()[i].piecewise || share.units == 0) continue;
        if (samples == nullptr) samples = load(context, slot);
        context.plan(i).run({samples + share.offset * sample_bytes_, share.samples},
                            slot.outputs[i], context.stream());
        made.push_back(rows_of(slot, i, share.first_unit, share.units));
      }
      context.finish();
    }
    for (const RowBatch& rows : made) consumer.rows(rows, slot.steps);
  }

  void add_pieces(StreamContext& context, BlockSlot& slot, std::uint64_t block,
                  const Consumer& consumer) {
    const char* const samples = load(context, slot);
    for (std::size_t i = 0; i < job_.lanes.size(); ++i) {
      const BlockLane& lane = blocks_.lanes()[i];
      if (!lane.piecewise) continue;
      const std::size_t integrate = job_.lanes[i].integrate;
      const Share share = blocks_.share(lane, block, slot.samples);
      for (std::size_t added = 0; added < share.units;) {
        const std::size_t passed = added * lane.step;
        added += context.plan(i).add_to_row(
            {samples + (share.offset + passed) * sample_bytes_, share.samples - passed},
            context.stream());
        const std::uint64_t total = share.first_unit + added;
        if (total % integrate != 0) continue;
        context.plan(i).finish_row(slot.outputs[i], context.stream());
        context.finish();
        consumer.rows(rows_of(slot, i, total / integrate - 1, 1), slot.steps);
        run_steps(slot.steps);
      }
    }
    context.finish();
  }

  static void run_steps(Steps& steps) {
    for (const auto& step : steps) step();
    steps.clear();
  }

  Recording& recording_;
  Device& device_;
  StreamJob job_;
  bool on_gpu_;
  std::size_t sample_bytes_;
  std::deque<StreamContext> contexts_;
  std::unique_ptr<StreamContext> piecewise_context_;  // The calling thread's.
  Blocks blocks_;
  std::size_t workers_ = 1;
  Buffer host_memory_;
  std::vector<BlockSlot> slots_;
  std::mutex pipe_mutex_;
  std::string carry_;
};

BlockPipeline::BlockPipeline(Recording& recording, Device& device, StreamJob job)
    : state_(std::make_unique<State>(recording, device, std::move(job))) {}

BlockPipeline::~BlockPipeline() = default;

const Plan& BlockPipeline::plan(std::size_t lane) const { return state_->plan(lane); }

std::uint64_t BlockPipeline::run(const Consumer& consumer) { return state_->run(consumer); }

}  // namespace gpudyno::spectrum
