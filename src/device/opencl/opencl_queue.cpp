#include <chrono>
#include <future>

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/opencl/opencl_api.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

cl_mem memory_of(Span span) { return static_cast<cl_mem>(span.memory); }

cl_ulong event_nanoseconds(cl_event event, cl_profiling_info moment) {
  cl_ulong time = 0;
  check_opencl(opencl().clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr),
               "reading an event");
  return time;
}

/// Holds a queue back with a user event until open() is called, or for 100 ms.
class OpenClGate {
 public:
  OpenClGate(cl_context context, cl_command_queue queue) {
    cl_event event = opencl_create("the gate", opencl().clCreateUserEvent, context);
    event_ = {event, opencl().clReleaseEvent};
    keeper_ = std::async(std::launch::async, [event, opened = opened_.get_future()] {
      const auto status = opened.wait_for(std::chrono::milliseconds(100));
      opencl().clSetUserEventStatus(event, CL_COMPLETE);
      return status == std::future_status::ready;
    });
    check_opencl(opencl().clEnqueueBarrierWithWaitList(queue, 1, &event, nullptr), "the gate");
  }

  /// Whether the gate was still closed.
  bool open() {
    opened_.set_value();
    return keeper_.get();
  }

 private:
  // Destroyed last to first: a broken promise wakes the keeper, which still needs the event.
  Handle<cl_event> event_;
  std::future<bool> keeper_;
  std::promise<void> opened_;
};

class OpenClQueue final : public Queue {
 public:
  OpenClQueue(cl_context context, cl_device_id device)
      : context_(context),
        device_(device),
        queue_(opencl_create("creating a queue", opencl().clCreateCommandQueue, context, device,
                             CL_QUEUE_PROFILING_ENABLE),
               opencl().clReleaseCommandQueue) {}

  void upload(Span to, const void* from) override {
    submit("an upload", opencl().clEnqueueWriteBuffer, memory_of(to), CL_FALSE, to.offset, to.bytes,
           from);
  }

  void download(void* to, Span from) override {
    submit("a download", opencl().clEnqueueReadBuffer, memory_of(from), CL_FALSE, from.offset,
           from.bytes, to);
  }

  void copy(Span to, Span from) override {
    submit("a copy", opencl().clEnqueueCopyBuffer, memory_of(from), memory_of(to), from.offset,
           to.offset, from.bytes);
  }

  void fill(Span to, std::uint8_t byte) override {
    // Drivers are slow with one-byte patterns.
    const std::uint32_t word = 0x01010101U * byte;
    const std::size_t pattern = (to.offset | to.bytes) % sizeof word == 0 ? sizeof word : 1;
    submit("a fill", opencl().clEnqueueFillBuffer, memory_of(to), &word, pattern, to.offset,
           to.bytes);
  }

  void launch(const Kernel& kernel, const Geometry& geometry,
              const std::vector<Argument>& arguments) override {
    geometry.require_at_most(kernel.max_threads());
    auto* function = static_cast<cl_kernel>(kernel.native());
    require_local_memory(arguments);
    std::vector<Handle<cl_mem>> parts;
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      const Argument& argument = arguments[i];
      cl_mem memory = memory_of(argument.span);
      if (memory == nullptr && argument.span.bytes > 0) {
        check_opencl(opencl().clSetKernelArg(function, i, argument.span.bytes, nullptr),
                     "passing a local array");
        continue;
      }
      if (argument.span.offset != 0) memory = parts.emplace_back(sub_buffer(argument.span)).get();
      check_opencl(
          argument.is_span()
              ? opencl().clSetKernelArg(function, i, sizeof(cl_mem), &memory)  // NOLINT
              : opencl().clSetKernelArg(function, i, argument.scalar_bytes, argument.scalar.data()),
          "passing an argument");
    }
    std::array<std::size_t, 3> global = {};
    for (std::size_t i = 0; i < 3; ++i)
      global.at(i) = geometry.blocks.at(i) * geometry.threads.at(i);
    submit("a launch", opencl().clEnqueueNDRangeKernel, function, 3, nullptr, global.data(),
           geometry.threads.data());
  }

  void finish() override { check_opencl(opencl().clFinish(queue_.get()), "the device's work"); }

  std::optional<double> time(const std::function<void()>& enqueue, Gate gate) override {
    std::vector<Handle<cl_event>> events;
    timed_ = &events;
    const Handle<OpenClQueue*> stop_timing(this, [](auto* self) { self->timed_ = nullptr; });
    std::optional<OpenClGate> held;
    if (gate == Gate::closed) held.emplace(context_, queue_.get());
    enqueue();
    const bool in_time = !held || held->open();
    finish();
    if (!in_time) return std::nullopt;
    if (events.empty()) return 0;
    const cl_ulong start = event_nanoseconds(events.front().get(), CL_PROFILING_COMMAND_START);
    const cl_ulong end = event_nanoseconds(events.back().get(), CL_PROFILING_COMMAND_END);
    return static_cast<double>(end - start) / 1e9;
  }

  [[nodiscard]] void* native() const override { return queue_.get(); }

 private:
  static Handle<cl_mem> sub_buffer(Span span) {
    const cl_buffer_region region{span.offset, span.bytes};
    return {opencl_create("passing part of a buffer", opencl().clCreateSubBuffer, memory_of(span),
                          0, CL_BUFFER_CREATE_TYPE_REGION, &region),
            opencl().clReleaseMemObject};
  }

  /// Some drivers abort on a launch that asks for too much.
  void require_local_memory(const std::vector<Argument>& arguments) const {
    std::uint64_t wanted = 0;
    for (const Argument& one : arguments) wanted += one.span.memory == nullptr ? one.span.bytes : 0;
    if (wanted == 0) return;
    cl_ulong most = 0;
    check_opencl(
        opencl().clGetDeviceInfo(device_, CL_DEVICE_LOCAL_MEM_SIZE, sizeof most, &most, nullptr),
        "asking for the local memory");
    if (wanted <= most) return;
    throw Error(Error::Kind::unsupported,
                formatted("{} of local memory is more than the device's {}", format_bytes(wanted),
                          format_bytes(most)));
  }

  template <typename Function, typename... Arguments>
  void submit(std::string_view action, Function* function, Arguments... arguments) {
    cl_event event = nullptr;
    check_opencl(
        function(queue_.get(), arguments..., 0, nullptr, timed_ != nullptr ? &event : nullptr),
        action);
    if (timed_ != nullptr) timed_->emplace_back(event, opencl().clReleaseEvent);
    // Work may otherwise wait for finish(), and so never overlap another queue's.
    check_opencl(opencl().clFlush(queue_.get()), action);
  }

  cl_context context_;
  cl_device_id device_;
  Handle<cl_command_queue> queue_;
  std::vector<Handle<cl_event>>* timed_ = nullptr;
};

}  // namespace

std::unique_ptr<Queue> make_opencl_queue(cl_context context, cl_device_id device) {
  return std::make_unique<OpenClQueue>(context, device);
}

}  // namespace gpudyno
