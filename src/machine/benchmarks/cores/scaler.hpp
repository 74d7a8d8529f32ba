#pragma once

#include <memory>

#include "device/device.hpp"

namespace gpudyno {

/// out = scalar × in, on a GPU.
class Scaler {
 public:
  explicit Scaler(Device& gpu);

  /// The spans hold a multiple of 512 floats.
  void scale(Queue& queue, Span out, Span in, float scalar) const;

 private:
  Spec spec_;
  std::shared_ptr<Kernel> kernel_;
};

}  // namespace gpudyno
