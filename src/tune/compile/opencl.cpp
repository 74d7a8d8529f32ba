#include <dirent.h>

#include <array>

#include "core/format.hpp"
#include "device/devices.hpp"
#include "device/opencl/opencl_api.hpp"
#include "gpudyno/error.hpp"
#include "tune/compile/build.hpp"

namespace gpudyno::tune {
namespace {

/// Drivers disagree on how to quote a folder with a space. So folders are named from the source's,
/// or else through a descriptor, which stays in `opened`.
std::string opencl_options(const Recipe& recipe, const Spec& device,
                           std::vector<Handle<DIR*>>& opened) {
  const std::filesystem::path home = std::filesystem::path(recipe.source).parent_path();
  std::filesystem::current_path(home);
  std::vector<std::string> options = recipe.flags;
  options.emplace_back("-cl-kernel-arg-info");
  if (device.name.starts_with("NVIDIA")) options.emplace_back("-cl-nv-verbose");
  for (const std::string& folder : recipe.include_folders) {
    std::string path = std::filesystem::proximate(folder, home);
    if (path.find(' ') != std::string::npos) {
      if (!opened.emplace_back(opendir(folder.c_str()), closedir)) continue;
      path = formatted("/proc/self/fd/{}", dirfd(opened.back().get()));
    }
    options.push_back("-I " + path);
  }
  return joined(options, " ");
}

std::optional<std::vector<std::string>> opencl_parameters(const Kernel& compiled) {
  auto* kernel = static_cast<cl_kernel>(compiled.native());
  cl_uint count = 0;
  check_opencl(opencl().clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr),
               "counting a kernel's arguments");
  std::vector<std::string> parameters;
  for (cl_uint i = 0; i < count; ++i) {
    const auto ask = [&](cl_kernel_arg_info what, auto& answer) {
      return opencl().clGetKernelArgInfo(kernel, i, what, sizeof answer, &answer, nullptr) ==
             CL_SUCCESS;
    };
    std::array<char, 256> type = {};
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    if (!ask(CL_KERNEL_ARG_TYPE_NAME, type) || !ask(CL_KERNEL_ARG_ADDRESS_QUALIFIER, space) ||
        !ask(CL_KERNEL_ARG_TYPE_QUALIFIER, qualifiers)) {
      return std::nullopt;
    }
    parameters.push_back(formatted("{}{}{}", space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local " : "",
                                   (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 ? "const " : "",
                                   std::string(type.data())));
  }
  return parameters;
}

std::string binary_of(cl_program program) {
  std::size_t size = 0;
  check_opencl(
      opencl().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
      "asking for a compiled kernel");
  std::string binary(size, '\0');
  std::array<char*, 1> destinations{binary.data()};
  check_opencl(opencl().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof destinations,
                                         destinations.data(), nullptr),
               "asking for a compiled kernel");
  return binary;
}

}  // namespace

Compiled compile_opencl(const Recipe& recipe, Device& device) {
  Compiled compiled;
  std::vector<Handle<DIR*>> folders;
  try {
    const auto module =
        device.load({.opencl_source = recipe.text,
                     .opencl_options = opencl_options(recipe, device.spec(), folders)});
    auto* program = static_cast<cl_program>(module->native());
    compiled.log = opencl_build_log(program, opencl_devices().at(device_ordinal(device.spec())));
    for (const std::string& name : recipe.kernels) {
      compiled.build.kernels.push_back(
          {name, opencl_parameters(*module->kernel(name)), resources_in_log(compiled.log, name)});
    }
    compiled.binary = binary_of(program);
    // NVIDIA's binary is PTX.
    for (CompiledKernel& kernel : compiled.build.kernels) read_ptx(kernel, compiled.binary);
    read_log(compiled, recipe, false);
  } catch (const Error& error) {
    // NVIDIA's driver reports a bad option as a failed build.
    if (error.kind() == Error::Kind::input ||
        std::string_view(error.what()).find("in processing command line") != std::string::npos) {
      return {
          {.error = formatted("the OpenCL driver refuses one of '{}'; its flags are -cl-... and "
                              "-DNAME=VALUE, with no spaces",
                              joined(recipe.flags, " ")),
           .flags_refused = true}};
    }
    if (error.kind() != Error::Kind::failure && error.kind() != Error::Kind::unsupported) throw;
    compiled.log = error.what();
    read_log(compiled, recipe, true);
  }
  return compiled;
}

}  // namespace gpudyno::tune
