#include "spectrum/stream/pipeline.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>
#include <utility>

#include "core/interrupt.hpp"
#include "spectrum/stream/block_reader.hpp"
#include "spectrum/stream/open_rows.hpp"
#include "spectrum/stream/ring.hpp"
#include "spectrum/stream/stream_context.hpp"

namespace gpudyno::spectrum {
namespace {

/// An estimate of an engine's tables and scratch on the CPU.
constexpr std::size_t plan_bytes_per_point = 64;
/// Enough to keep the link busy while a block is computed. Each holds GPU memory for every lane.
constexpr std::size_t most_gpu_contexts = 3;

/// One block of one channel, from when it is read until its steps have run.
struct BlockSlot {
  std::vector<Output> outputs;  // One a lane.
  std::uint64_t block = 0;
  std::size_t channel = 0;
  std::size_t samples = 0;
  Steps steps;
};

struct BlockWorker {
  StreamContext* context = nullptr;
  BlockMemory memory;
};

/// Some transforms of a row that is summed piece by piece.
struct RowPiece {
  std::size_t lane = 0;
  std::size_t offset = 0;  // Of its samples in the block.
  std::size_t transforms = 0;
  std::optional<std::uint64_t> finished_row;
  std::vector<double> sums;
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
        time_bytes_(recording.time_bytes()),
        blocks_(cut()) {
    const std::size_t workers = count_workers();
    allocate(workers);
    // Tables take a while, and an engine that cannot be made should say so before any reading.
    std::vector<std::future<void>> made;
    made.reserve(contexts_.size());
    for (StreamContext& context : contexts_) {
      made.push_back(std::async(std::launch::async, [&] {
        for (std::size_t lane = 0; lane < lanes_.size(); ++lane) context.engine(lane);
      }));
    }
    for (std::future<void>& one : made) one.get();
  }

  [[nodiscard]] const StreamJob& job() const { return job_; }
  [[nodiscard]] double threshold() const { return lanes_[0].setup.options.threshold.value_or(0); }

  std::uint64_t run(const Consumer& consumer, const Stretch& stretch) {
    consumer_ = &consumer;
    stretch_ = stretch;
    reader_.emplace(recording_, blocks_, stretch_, consumer);
    if (open_rows_) open_rows_->restart();
    std::uint64_t done = 0;
    const auto deliver = [&](std::uint64_t item) {
      BlockSlot& slot = slot_of(item);
      for (const auto& step : std::exchange(slot.steps, {})) step();
      if (slot.channel + 1 < stretch.channels) return true;
      done += std::min(slot.samples, blocks_.size());
      consumer.tick(done);
      // A pipe ends by itself when interrupted, after the samples that have come.
      return slot.samples >= blocks_.size() && !(interrupted() && recording_.seekable());
    };
    run_in_order({.workers = workers_.size(),
                  .slots = slots_.size(),
                  .prepare = [this](std::size_t worker, std::uint64_t item) { work(worker, item); },
                  .deliver = deliver,
                  .wait = [&] { consumer.tick(done); },
                  .stop = [this] { recording_.abandon(); }});
    return done;
  }

 private:
  Blocks cut() {
    std::vector<BlockLane> shapes;
    lanes_.reserve(job_.lanes.size());
    for (Options options : job_.lanes) {
      options.threads = 1;
      shapes.emplace_back(lanes_.emplace_back(options, recording_.info().inputs()),
                          job_.with_spikes);
    }
    // A core's block stays in its cache; a GPU's outweighs the calls that move it. A pipe may be
    // a live receiver, whose hits should not wait long. A band's search sees a block at a time, and
    // should not depend on the device.
    std::size_t suited = recording_.seekable() && on_gpu_ ? gpu_block_bytes : 256 * KiB;
    if (job_.band) suited = 2 * MiB;
    return {shapes, (job_.block_bytes > 0 ? job_.block_bytes : suited) / time_bytes_,
            job_.with_spectra, job_.channels};
  }

  [[nodiscard]] std::size_t spectra_floats(const BlockLane& lane) const {
    return job_.with_spectra ? blocks_.most_rows(lane) * lane.bins : 0;
  }

  [[nodiscard]] std::size_t slot_bytes() const {
    std::size_t bytes = 0;
    for (const BlockLane& lane : blocks_.lanes()) {
      bytes += padded(spectra_floats(lane) * sizeof(float)) +
               padded(blocks_.most_rows(lane) * lane.spike_slots * sizeof(Spike));
    }
    return bytes;
  }

  [[nodiscard]] std::size_t count_workers() const {
    std::size_t bytes = 2 * slot_bytes() + blocks_.capacity() * time_bytes_;
    if (!on_gpu_) {
      if (lanes_[0].inputs > 1) bytes += blocks_.capacity() * time_bytes_;
      for (const Options& lane : job_.lanes) bytes += plan_bytes_per_point * lane.length;
    }
    std::size_t useful = job_.threads;
    if (on_gpu_) {
      const std::size_t fitting = device_.free_bytes() / 8 / (blocks_.capacity() * time_bytes_);
      useful = std::clamp<std::size_t>(std::min(useful, fitting), 2, most_copiers);
    }
    const std::size_t blocks = std::min(ceil_div(job_.most_samples, blocks_.size()), useful);
    return std::max<std::size_t>(1,
                                 std::min({useful, job_.memory / bytes, blocks * job_.channels}));
  }

  void allocate(std::size_t workers) {
    std::vector<std::size_t> summed;
    summed.reserve(lanes_.size());
    for (std::size_t i = 0; i < lanes_.size(); ++i)
      summed.push_back(blocks_.lanes()[i].piecewise ? job_.lanes[i].length : 0);
    if (std::ranges::max(summed) > 0) open_rows_.emplace(device_, job_.channels, summed);

    // Spare slots keep one slow block from stalling the others. Pinning is slow, and slower in
    // small pieces.
    slots_.resize(slot_bytes() < MiB ? 2 * workers : workers + ceil_div(workers, 4));
    const std::size_t lane_bytes =
        on_gpu_ ? 2 * std::min(staging_chunk, padded(blocks_.capacity() * time_bytes_)) : 0;
    host_memory_ =
        device_.allocate_staging(slots_.size() * slot_bytes() + workers * lane_bytes + 1);
    std::size_t used = 0;
    const auto take = [&](std::size_t bytes) {
      return host_memory_.span().part(std::exchange(used, used + padded(bytes)), bytes);
    };
    for (BlockSlot& slot : slots_) {
      for (const BlockLane& lane : blocks_.lanes()) {
        const std::size_t floats = spectra_floats(lane);
        const std::size_t spikes = blocks_.most_rows(lane) * lane.spike_slots;
        slot.outputs.push_back({{take(floats * sizeof(float)).pointer<float>(), floats},
                                {take(spikes * sizeof(Spike)).pointer<Spike>(), spikes}});
      }
    }

    const std::size_t contexts =
        on_gpu_ ? std::min<std::size_t>(workers, lanes_.size() <= 4 ? most_gpu_contexts : 1)
                : workers;
    while (contexts_.size() < contexts) contexts_.emplace_back(device_, lanes_);
    for (std::size_t i = 0; i < workers; ++i) {
      BlockWorker& worker =
          workers_.emplace_back(&contexts_[i % contexts],
                                BlockMemory{device_.allocate(blocks_.capacity() * time_bytes_)});
      if (on_gpu_) worker.memory.upload.emplace(device_.make_queue(), take(lane_bytes));
    }
  }

  BlockSlot& slot_of(std::uint64_t item) { return slots_[item % slots_.size()]; }

  void work(std::size_t worker, std::uint64_t item) {
    BlockSlot& slot = slot_of(item);
    slot.block = item / stretch_.channels;
    slot.channel = item % stretch_.channels;
    slot.steps.clear();
    std::vector<RowBatch> made;
    {
      // Later blocks wait for this turn, also if this one fails.
      const Handle<BlockSlot*> turn(&slot, [this](BlockSlot* mine) {
        if (open_rows_) open_rows_->turns.pass(mine->channel, mine->block);
      });
      slot.samples = reader_->read(slot.block, slot.channel, workers_[worker].memory, slot.steps);
      if (slot.samples > 0) made = compute(workers_[worker], slot);
    }
    for (const RowBatch& rows : made) consumer_->rows(rows, slot.steps);
  }

  const std::byte* arranged(BlockWorker& worker, std::size_t lane, std::size_t offset,
                            std::size_t transforms) const {
    return worker.context->arrange(
        lane, worker.memory.samples.span().pointer<std::byte>() + offset * time_bytes_, transforms);
  }

  [[nodiscard]] std::vector<RowPiece> pieces_of(const BlockSlot& slot) const {
    std::vector<RowPiece> pieces;
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      if (!blocks_.lanes()[i].piecewise) continue;
      const std::size_t integrate = lanes_[i].integrate;
      const Share share = blocks_.share(blocks_.lanes()[i], slot.block, slot.samples);
      for (std::size_t added = 0; added < share.units; added += pieces.back().transforms) {
        const std::uint64_t first = share.first_unit + added;
        const std::size_t count = std::min(share.units - added, integrate - first % integrate);
        pieces.push_back({i, share.offset + added * lanes_[i].hop, count});
        if ((first + count) % integrate == 0) pieces.back().finished_row = first / integrate;
      }
    }
    return pieces;
  }

  void add_piece(BlockWorker& worker, const RowPiece& piece, double* totals) const {
    worker.context->engine(piece.lane)
        .add(arranged(worker, piece.lane, piece.offset, piece.transforms),
             piece.transforms * lanes_[piece.lane].inputs, totals, worker.context->stream());
  }

  void compute_whole_rows(BlockWorker& worker, BlockSlot& slot, std::vector<RowBatch>& made) const {
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const Share share = blocks_.share(blocks_.lanes()[i], slot.block, slot.samples);
      if (blocks_.lanes()[i].piecewise || share.units == 0) continue;
      const Setup& setup = lanes_[i].setup;
      const std::byte* samples =
          arranged(worker, i, share.offset, share.units * lanes_[i].integrate);
      Engine& engine = worker.context->engine(i);
      if (stretch_.resident.empty()) {
        const Output output = setup.slice(slot.outputs[i], 0, share.units);
        engine.run(samples, share.units, output, worker.context->stream());
        made.push_back({i, share.first_unit, share.units, output.spectra, output.spikes,
                        slot.channel * setup.bins});
      } else {
        engine.sweep(samples, share.units, stretch_.drift, {},
                     setup.slice({.spectra = stretch_.resident}, share.first_unit, share.units),
                     worker.context->stream());
      }
    }
  }

  std::vector<RowBatch> compute(BlockWorker& worker, BlockSlot& slot) {
    StreamContext& context = *worker.context;
    std::vector<RowBatch> made;
    std::vector<RowPiece> pieces = pieces_of(slot);
    std::unique_lock lock(context.mutex, std::defer_lock);
    if (!on_gpu_) {
      // A core has its own context, and does the work before its turn comes.
      compute_whole_rows(worker, slot, made);
      for (RowPiece& piece : pieces) {
        piece.sums.resize(job_.lanes[piece.lane].length);
        add_piece(worker, piece, piece.sums.data());
      }
    }
    if (open_rows_) open_rows_->turns.await(slot.channel, slot.block);
    lock.lock();
    if (on_gpu_) compute_whole_rows(worker, slot, made);

    std::vector<std::size_t> finished(lanes_.size());
    for (const RowPiece& piece : pieces) {
      double* const totals = open_rows_->totals(slot.channel, piece.lane);
      if (on_gpu_) add_piece(worker, piece, totals);
      for (std::size_t k = 0; k < piece.sums.size(); ++k) totals[k] += piece.sums[k];
      if (!piece.finished_row) continue;
      const Setup& setup = lanes_[piece.lane].setup;
      const Output output = setup.slice(slot.outputs[piece.lane], finished[piece.lane]++, 1);
      context.engine(piece.lane).finish(totals, output, context.stream());
      if (finished[piece.lane] == 1)
        made.push_back({.lane = piece.lane, .first = *piece.finished_row});
      const Output all = setup.slice(slot.outputs[piece.lane], 0, finished[piece.lane]);
      made.back() = {piece.lane,  made.back().first, finished[piece.lane],
                     all.spectra, all.spikes,        slot.channel * setup.bins};
    }
    context.finish();
    return made;
  }

  Recording& recording_;
  Device& device_;
  StreamJob job_;
  bool on_gpu_;
  std::size_t time_bytes_;
  std::vector<StreamLane> lanes_;
  Blocks blocks_;
  Buffer host_memory_;
  std::deque<StreamContext> contexts_;
  std::deque<BlockWorker> workers_;
  std::vector<BlockSlot> slots_;
  std::optional<OpenRows> open_rows_;

  const Consumer* consumer_ = nullptr;
  Stretch stretch_;
  std::optional<BlockReader> reader_;
};

BlockPipeline::BlockPipeline(Recording& recording, Device& device, StreamJob job)
    : state_(std::make_unique<State>(recording, device, std::move(job))) {}

BlockPipeline::~BlockPipeline() = default;

double BlockPipeline::threshold() const { return state_->threshold(); }

std::uint64_t BlockPipeline::run(const Consumer& consumer) {
  const StreamJob& job = state_->job();
  return run(consumer, {job.first_sample, job.most_samples, 0, job.channels});
}

std::uint64_t BlockPipeline::run(const Consumer& consumer, const Stretch& stretch) {
  return state_->run(consumer, stretch);
}

}  // namespace gpudyno::spectrum
