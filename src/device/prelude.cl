// What a portable kernel may use beyond the C that CUDA and OpenCL share. CUDA has no operators on
// float4, so kernels go by component. Neither compiler fuses a * b + c here: write fma().

#ifdef __OPENCL_VERSION__

#pragma OPENCL FP_CONTRACT OFF
#define KERNEL __kernel void
#define GLOBAL __global
#define SHARED __local
#define RESTRICT restrict
#define DEVICE_INLINE static inline
#define thread_index() ((u32)get_local_id(0))
#define block_threads() ((u32)get_local_size(0))
#define block_index() ((u32)get_group_id(0))
#define block_count() ((u32)get_num_groups(0))
#define sync_threads() barrier(CLK_LOCAL_MEM_FENCE)
#define make_float4(x, y, z, w) ((float4)(x, y, z, w))

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_F64
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define HAS_F16
#endif

#else

using namespace gpudyno;
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define DEVICE_INLINE __device__ __forceinline__
#define thread_index() threadIdx.x
#define block_threads() blockDim.x
#define block_index() blockIdx.x
#define block_count() gridDim.x
#define sync_threads() __syncthreads()
#define HAS_F64
#define HAS_F16

#endif

#define global_index() ((u64)block_index() * block_threads() + thread_index())
#define global_threads() ((u64)block_count() * block_threads())
