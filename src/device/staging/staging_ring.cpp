#include "device/staging/staging_ring.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <future>

#include "device/topology.hpp"

namespace gpudyno {

/// The chunks of one copy that nobody has taken yet.
class StagingRing::Pile {
 public:
  Pile(Span whole, std::size_t chunk) : whole_(whole), chunk_(chunk) {}

  /// Empty if none is left.
  Span take() {
    const std::size_t start = std::min(next_.fetch_add(chunk_), whole_.bytes);
    return whole_.part(start, std::min(chunk_, whole_.bytes - start));
  }

 private:
  Span whole_;
  std::size_t chunk_;
  std::atomic<std::size_t> next_ = 0;
};

StagingRing::StagingRing(Device& gpu, RingShape shape) : shape_(shape) {
  const Topology topology(Topology::Pci::read);
  std::vector<int> threads = threads_of(topology.cores_near(gpu.spec().pci_address));
  if (threads.empty()) threads = topology.allowed_threads();
  const std::size_t lanes =
      std::min({shape.most_threads, threads.size(), topology.working_threads().size()});
  const std::size_t lane_bytes = 2 * shape.largest_chunk;

  // Pages come from the node of the thread that pins them, and the caller is not ours to move.
  pinned_ = std::async(std::launch::async, [&] {
              set_thread_affinity(threads);
              return gpu.allocate_pinned(lanes * lane_bytes);
            }).get();
  std::shared_ptr<Queue> queue;
  for (std::size_t i = 0; i < lanes; ++i) {
    // OpenCL leaves it undefined what two queues do to one buffer.
    if (i == 0 || !gpu.spec().is_opencl()) queue = gpu.make_queue();
    lanes_.emplace_back(queue, pinned_.span().part(i * lane_bytes, lane_bytes));
  }
  pool_ = std::make_unique<ThreadPool>(lanes - 1, threads);
}

void StagingRing::share_out(Span gpu, const std::function<void(Pile&, StagingLane&)>& carry) {
  const std::scoped_lock lock(turn_);
  // The link idles while the first chunks are filled, so a short copy takes small ones.
  const std::size_t chunk = std::clamp(std::bit_floor(gpu.bytes / (4 * lanes_.size())),
                                       shape_.smallest_chunk, shape_.largest_chunk);
  Pile pile(gpu, chunk);
  pool_->run(std::min<std::size_t>(lanes_.size(), ceil_div(gpu.bytes, chunk)) - 1,
             [&](std::size_t thread) { carry(pile, lanes_[thread]); });
}

void StagingRing::upload(Span to, const void* from) {
  share_out(to, [&](Pile& pile, StagingLane& lane) {
    for (Span chunk = pile.take(); chunk.bytes > 0; chunk = pile.take()) {
      std::memcpy(lane.chunk().pointer(), static_cast<const char*>(from) + chunk.offset - to.offset,
                  chunk.bytes);
      lane.send(chunk);
    }
    lane.queue().finish();
  });
}

void StagingRing::download(void* to, Span from) {
  share_out(from, [&](Pile& pile, StagingLane& lane) {
    Span chunk = pile.take();
    lane.fetch(chunk);
    while (chunk.bytes > 0) {
      const Span next = pile.take();
      lane.fetch(next);
      std::memcpy(static_cast<char*>(to) + chunk.offset - from.offset, lane.chunk().pointer(),
                  chunk.bytes);
      chunk = next;
    }
  });
}

}  // namespace gpudyno
