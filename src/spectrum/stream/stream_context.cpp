#include "spectrum/stream/stream_context.hpp"

#include <utility>

namespace gpudyno::spectrum {

StreamContext::StreamContext(Device& device, std::vector<Options> lanes)
    : device_(device),
      lanes_(std::move(lanes)),
      queue_(device.make_queue()),
      plans_(lanes_.size()) {}

Plan& StreamContext::plan(std::size_t lane) {
  if (!plans_[lane]) plans_[lane] = std::make_unique<Plan>(lanes_[lane]);
  return *plans_[lane];
}

const char* StreamContext::load(Span host_samples, std::size_t room) {
  if (device_.spec().is_cpu()) return host_samples.pointer<char>();
  if (gpu_samples_.bytes() == 0) gpu_samples_ = device_.allocate(room);
  queue_->upload(gpu_samples_.span().first(host_samples.bytes), host_samples.pointer());
  return gpu_samples_.span().pointer<char>();
}

}  // namespace gpudyno::spectrum
