#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/cpu/quota.hpp"
#include "device/opencl/opencl.hpp"
#include "device/opencl/opencl_api.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

class OpenClKernel final : public Kernel {
 public:
  OpenClKernel(cl_kernel kernel, cl_device_id device) : kernel_(kernel, opencl().clReleaseKernel) {
    check_opencl(opencl().clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE,
                                                   sizeof max_threads_, &max_threads_, nullptr),
                 "loading a kernel");
  }

  [[nodiscard]] std::size_t max_threads() const override { return max_threads_; }
  [[nodiscard]] void* native() const override { return kernel_.get(); }

 private:
  Handle<cl_kernel> kernel_;
  std::size_t max_threads_ = 0;
};

class OpenClModule final : public Module {
 public:
  OpenClModule(cl_context context, cl_device_id device, const Program& program) : device_(device) {
    const bool compiled = !program.opencl_binary.empty();
    const char* source = program.opencl_source.data();
    const auto* binary = reinterpret_cast<const unsigned char*>(program.opencl_binary.data());
    const std::size_t length = (compiled ? program.opencl_binary : program.opencl_source).size();
    program_ = {compiled ? opencl_create("loading kernels", opencl().clCreateProgramWithBinary,
                                         context, 1, &device, &length, &binary, nullptr)
                         : opencl_create("reading kernels", opencl().clCreateProgramWithSource,
                                         context, 1, &source, &length),
                opencl().clReleaseProgram};
    const cl_int status = opencl().clBuildProgram(program_.get(), 1, &device,
                                                  program.opencl_options.c_str(), nullptr, nullptr);
    if (status == CL_INVALID_BUILD_OPTIONS) {
      throw Error(Error::Kind::input,
                  "the OpenCL driver refuses one of the options " + program.opencl_options);
    }
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      throw Error(Error::Kind::failure,
                  "compiling kernels failed: " + opencl_build_log(program_.get(), device));
    }
    check_opencl(status, "compiling kernels");
  }

  std::shared_ptr<Kernel> kernel(const std::string& name) override {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = opencl().clCreateKernel(program_.get(), name.c_str(), &status);
    if (status == CL_INVALID_KERNEL_NAME) {
      throw Error(Error::Kind::unsupported, formatted("this device has no kernel {}", name));
    }
    check_opencl(status, "loading a kernel");
    return std::make_shared<OpenClKernel>(kernel, device_);
  }

  [[nodiscard]] void* native() const override { return program_.get(); }

 private:
  cl_device_id device_;
  Handle<cl_program> program_;
};

class OpenClDevice final : public Device {
 public:
  explicit OpenClDevice(Spec spec)
      : spec_(std::move(spec)),
        device_(opencl_devices().at(device_ordinal(spec_))),
        context_(opencl_create("opening the device", opencl().clCreateContext, nullptr, 1, &device_,
                               nullptr, nullptr),
                 opencl().clReleaseContext),
        housekeeping_(make_opencl_queue(context_.get(), device_)) {}

  [[nodiscard]] const Spec& spec() const override { return spec_; }

  /// OpenCL does not tell what is in use.
  std::uint64_t free_bytes() override {
    return spec_.integrated ? std::min(spec_.memory_bytes, available_host_memory())
                            : spec_.memory_bytes;
  }

  Buffer allocate(std::size_t bytes) override {
    Buffer buffer(create_buffer(CL_MEM_READ_WRITE, bytes), bytes);
    // Drivers allocate on first use. Running out should happen here, not in a measurement.
    housekeeping_->fill(buffer.span().first(std::min<std::size_t>(bytes, 4)), 0);
    housekeeping_->finish();
    return buffer;
  }

  /// The mapping of a buffer that the driver allocated on the host is OpenCL's pinned memory.
  HostBuffer allocate_pinned(std::size_t bytes) override {
    const std::shared_ptr<void> owner = create_buffer(CL_MEM_ALLOC_HOST_PTR, bytes);
    auto* queue = static_cast<cl_command_queue>(housekeeping_->native());
    void* mapped = opencl_create("pinning " + format_bytes(bytes), opencl().clEnqueueMapBuffer,
                                 queue, static_cast<cl_mem>(owner.get()), CL_TRUE,
                                 CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr);
    const auto unmap = [owner, queue](void* address) {
      opencl().clEnqueueUnmapMemObject(queue, static_cast<cl_mem>(owner.get()), address, 0, nullptr,
                                       nullptr);
      opencl().clFinish(queue);
    };
    return {{mapped, unmap}, bytes};
  }

  std::unique_ptr<Queue> make_queue() override {
    return make_opencl_queue(context_.get(), device_);
  }

  std::unique_ptr<Module> load(const Program& program) override {
    return std::make_unique<OpenClModule>(context_.get(), device_, program);
  }

 private:
  Handle<void*> create_buffer(cl_mem_flags flags, std::size_t bytes) {
    return {opencl_create("allocating " + format_bytes(bytes), opencl().clCreateBuffer,
                          context_.get(), flags, bytes, nullptr),
            [](void* memory) { opencl().clReleaseMemObject(static_cast<cl_mem>(memory)); }};
  }

  Spec spec_;
  cl_device_id device_;
  Handle<cl_context> context_;
  std::unique_ptr<Queue> housekeeping_;
};

}  // namespace

std::unique_ptr<Device> open_opencl(const Spec& spec) {
  return std::make_unique<OpenClDevice>(spec);
}

}  // namespace gpudyno
