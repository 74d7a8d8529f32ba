#include "spectrum/stream/stream_context.hpp"

#include "core/units.hpp"
#include "embedded/arrange_image.hpp"

namespace gpudyno::spectrum {
namespace {

Setup setup_for_inputs(Options options, std::size_t inputs) {
  if (inputs == 1) return Setup(options);
  options.overlap = 0;
  const bool simultaneous = options.integrate == 1;
  options.integrate *= inputs;
  Setup setup(options);
  setup.simultaneous = simultaneous;
  setup.gain *= static_cast<float>(inputs);
  setup.interior_gain *= static_cast<float>(inputs);
  return setup;
}

template <typename Sample>
void arrange_on_cpu(const StreamLane& lane, const std::byte* from, std::size_t transforms,
                    std::byte* to) {
  const std::size_t length = lane.setup.options.length;
  const std::size_t inputs = lane.inputs;
  for (std::size_t transform = 0; transform < transforms; ++transform) {
    const Sample* times = reinterpret_cast<const Sample*>(from) + transform * lane.hop * inputs;
    Sample* first = reinterpret_cast<Sample*>(to) + transform * inputs * length;
    if (inputs == 2) {
#pragma omp simd
      for (std::size_t i = 0; i < length; ++i) {
        first[i] = times[2 * i];
        first[length + i] = times[2 * i + 1];
      }
      continue;
    }
    for (std::size_t i = 0; i < length; ++i) {
      for (std::size_t input = 0; input < inputs; ++input)
        first[input * length + i] = times[i * inputs + input];
    }
  }
}

}  // namespace

StreamLane::StreamLane(const Options& options, std::size_t input_count)
    : setup(setup_for_inputs(options, input_count)),
      inputs(input_count),
      hop(options.length - options.overlap),
      integrate(options.integrate) {}

StreamContext::StreamContext(Device& device, std::span<const StreamLane> lanes)
    : device_(device),
      lanes_(lanes),
      queue_(device.make_queue()),
      engines_(lanes.size()),
      arranged_(device) {}

Engine& StreamContext::engine(std::size_t lane) {
  if (!engines_[lane]) engines_[lane] = make_engine(lanes_[lane].setup);
  return *engines_[lane];
}

const std::byte* StreamContext::arrange(std::size_t lane, const std::byte* times,
                                        std::size_t transforms) {
  const StreamLane& shape = lanes_[lane];
  if (shape.inputs == 1) return times;
  const std::size_t length = shape.setup.options.length;
  const std::size_t bytes = sample_bytes(shape.setup.layout.format);
  const std::span<std::byte> to =
      arranged_.take<std::byte>(transforms * shape.inputs * length * bytes);
  if (device_.spec().is_cpu()) {
    if (bytes == 2) arrange_on_cpu<std::uint16_t>(shape, times, transforms, to.data());
    if (bytes == 4) arrange_on_cpu<std::uint32_t>(shape, times, transforms, to.data());
    if (bytes == 8) arrange_on_cpu<std::uint64_t>(shape, times, transforms, to.data());
    return to.data();
  }
  if (!arrange_)
    arrange_ = device_.load({.cuda_image = embedded::arrange_image()})->kernel("arrange");
  constexpr std::size_t threads = 256;
  const auto word = [](std::size_t value) { return static_cast<unsigned>(value); };
  queue_->launch(*arrange_, Geometry::linear(ceil_div(transforms * length, threads), threads),
                 {Span{const_cast<std::byte*>(times)}, Span{to.data()}, word(bytes), word(length),
                  word(shape.hop), word(shape.inputs), word(transforms * length)});
  return to.data();
}

}  // namespace gpudyno::spectrum
