#pragma once

#include <algorithm>
#include <memory>

#include "core/units.hpp"
#include "device/device.hpp"

namespace gpudyno {

/// With less, the driver's calls bound the rate: chunks of 1 MiB give three quarters of it.
inline constexpr std::size_t staging_chunk = 2 * MiB;
/// A thread copies 3 to 5 GB/s, so this many fill any link.
inline constexpr std::size_t most_copiers = 16;

/// One thread's way to and from a GPU: a queue and two pinned chunks. The thread fills or empties
/// one chunk while the other is on the link. Plain stores suit that best, as they leave the chunks
/// in the host's caches.
class StagingLane {
 public:
  StagingLane(std::shared_ptr<Queue> queue, Span pinned)
      : queue_(std::move(queue)), pinned_(pinned) {}

  /// The one that is not on the link.
  [[nodiscard]] Span chunk() const {
    return pinned_.part(second_ ? pinned_.bytes / 2 : 0, pinned_.bytes / 2);
  }

  /// Queues the upload of the chunk's first `to.bytes`.
  void send(Span to) {
    queue_->finish();
    queue_->upload(to, chunk().pointer());
    second_ = !second_;
  }

  /// Queues the download of `from`, which may be empty. The last call's bytes are then in chunk().
  void fetch(Span from) {
    queue_->finish();
    if (from.bytes > 0) queue_->download(chunk().pointer(), from);
    second_ = !second_;
  }

  /// Uploads what read(first, count, into) gives, in items of `item_bytes`, until `to` is full or
  /// it gives fewer than `count`. Returns the number of items, once they have arrived.
  template <typename Read>
  std::size_t fill(Span to, std::size_t item_bytes, const Read& read) {
    const std::size_t wanted = to.bytes / item_bytes;
    std::size_t done = 0;
    for (bool more = true; more && done < wanted;) {
      const std::size_t count = std::min(wanted - done, chunk().bytes / item_bytes);
      const std::size_t got = read(done, count, chunk().pointer<char>());
      if (got > 0) send(to.part(done * item_bytes, got * item_bytes));
      done += got;
      more = got == count;
    }
    queue_->finish();
    return done;
  }

  [[nodiscard]] Queue& queue() const { return *queue_; }

 private:
  std::shared_ptr<Queue> queue_;
  Span pinned_;
  bool second_ = false;
};

}  // namespace gpudyno
