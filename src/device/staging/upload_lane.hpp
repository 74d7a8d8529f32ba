#pragma once

#include <memory>

#include "device/device.hpp"

namespace gpudyno {

/// One thread's way onto a GPU: it fills one half of some pinned memory while the other half is on
/// the link.
class UploadLane {
 public:
  UploadLane(Device& device, Span pinned) : queue_(device.make_queue()), pinned_(pinned) {}

  /// Free to be filled.
  [[nodiscard]] Span chunk() const {
    return pinned_.part(second_ ? pinned_.bytes / 2 : 0, pinned_.bytes / 2);
  }
  /// Queues the copy of the chunk's first `to.bytes`.
  void send(Span to) {
    queue_->finish();
    queue_->upload(to, chunk().pointer());
    second_ = !second_;
  }
  [[nodiscard]] Queue& queue() const { return *queue_; }

 private:
  std::unique_ptr<Queue> queue_;
  Span pinned_;
  bool second_ = false;
};

}  // namespace gpudyno
