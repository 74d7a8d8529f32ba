#include "device/staging/staging_ring.hpp"

#include <algorithm>
#include <future>

#include "device/topology.hpp"

namespace gpudyno {

/// The chunks of one copy that nobody has taken yet.
class StagingRing::Pile {
 public:
  struct Chunk {
    std::size_t start = 0;
    std::size_t bytes = 0;  ///< 0: none is left.
  };

  Pile(std::size_t start, std::size_t bytes, std::size_t chunk)
      : end_(start + bytes), chunk_(chunk), next_(start) {}

  Chunk take() {
    const std::size_t start = std::min(next_.fetch_add(chunk_), end_);
    return {start, std::min(chunk_, end_ - start)};
  }

 private:
  std::size_t end_;
  std::size_t chunk_;
  std::atomic<std::size_t> next_;
};

StagingRing::StagingRing(Device& gpu, RingShape shape)
    : shape_(shape),
      ways_up_(upload_ways(), shape.trial_bytes),
      ways_down_(download_ways(), shape.trial_bytes) {
  const Topology topology(Topology::Pci::read);
  std::vector<int> threads = threads_of(topology.cores_near(gpu.spec().pci_address));
  if (threads.empty()) threads = topology.allowed_threads();
  const std::size_t hands =
      std::min({shape.most_hands, threads.size(), topology.working_threads().size()});

  // Pages come from the node of the thread that pins them, and the caller is not ours to move.
  pinned_ = std::async(std::launch::async, [&] {
              set_thread_affinity(threads);
              return gpu.allocate_pinned(2 * hands * shape.largest_chunk);
            }).get();
  for (std::size_t i = 0; i < 2 * hands; ++i) {
    // OpenCL leaves it undefined what two queues do to one buffer.
    const bool shares_queue = gpu.spec().is_opencl() && i > 0;
    slots_.push_back({pinned_.span().pointer<char>() + i * shape.largest_chunk,
                      shares_queue ? slots_.front().queue : gpu.make_queue()});
  }
  pool_ = std::make_unique<ThreadPool>(hands - 1, threads);
}

void StagingRing::share_out(CopyWays& ways, std::size_t total, const Carry& carry) {
  const std::scoped_lock lock(turn_);
  ways.travel(total, [&](const CopyWay& way, std::size_t start, std::size_t bytes) {
    const std::size_t hands = std::min(way.hands, slots_.size() / 2);
    // The link idles while the first chunks are filled, so a short copy takes small ones.
    const std::size_t suited = bytes < shape_.trial_bytes ? shape_.smallest_chunk : way.chunk;
    const std::size_t chunk = std::min(suited, shape_.largest_chunk);
    Pile pile(start, bytes, chunk);
    pool_->run(std::min<std::size_t>(hands, ceil_div(bytes, chunk)) - 1, [&](std::size_t hand) {
      carry(way, pile, &slots_[2 * hand], &slots_[2 * hand + 1]);
    });
  });
}

void StagingRing::upload(Span to, const void* from) {
  share_out(ways_up_, to.bytes, [&](const CopyWay& way, Pile& pile, Slot* slot, Slot* other) {
    for (Pile::Chunk chunk = pile.take(); chunk.bytes > 0; chunk = pile.take()) {
      slot->queue->finish();
      way.copy(slot->memory, static_cast<const char*>(from) + chunk.start, chunk.bytes);
      slot->queue->upload(to.part(chunk.start, chunk.bytes), slot->memory);
      std::swap(slot, other);
    }
    slot->queue->finish();
    other->queue->finish();
  });
}

void StagingRing::download(void* to, Span from) {
  share_out(ways_down_, from.bytes, [&](const CopyWay& way, Pile& pile, Slot* slot, Slot* other) {
    const auto fetch = [&](Slot& into) {
      const Pile::Chunk chunk = pile.take();
      if (chunk.bytes > 0) into.queue->download(into.memory, from.part(chunk.start, chunk.bytes));
      return chunk;
    };
    for (Pile::Chunk chunk = fetch(*slot); chunk.bytes > 0; std::swap(slot, other)) {
      const Pile::Chunk next = fetch(*other);
      slot->queue->finish();
      way.copy(static_cast<char*>(to) + chunk.start, slot->memory, chunk.bytes);
      chunk = next;
    }
  });
}

}  // namespace gpudyno
