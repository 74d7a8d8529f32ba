// The utility kernels once more, as plain functions, for arrays in host memory.
#include "tune/trial/utility_kernels.hpp"

namespace gpudyno::tune {
namespace {

thread_local u32 running_block = 0;

u32 block_index() { return running_block; }
constexpr u32 block_threads() { return 1; }
constexpr u32 thread_index() { return 0; }
void sync_threads() {}

#define KERNEL void
#define GLOBAL
#define SHARED
#define DEVICE_INLINE inline
#include "tune/trial/kernels.cl"

template <auto kernel, typename... Parameters>
void run_block(Block block, Parameters... arguments) {
  running_block = block.index;
  kernel(arguments...);
}

template <auto kernel, typename... Parameters>
CpuKernel on_cpu(const char* name, void (* /*signature*/)(Parameters...)) {
  return {name, run_block<kernel, Parameters...>};
}

}  // namespace

#define ON_CPU(kernel) on_cpu<kernel>(#kernel, kernel)

std::vector<CpuKernel> utility_kernels_for_cpu() {
  return {ON_CPU(fill_random), ON_CPU(fill_value), ON_CPU(nudge),          ON_CPU(raise_slack),
          ON_CPU(widen),       ON_CPU(hash_bytes), ON_CPU(compare_numbers)};
}

}  // namespace gpudyno::tune
