gpudyno_library(device
  SOURCES absent_gpus.cpp cuda_libraries.cpp device.cpp device_id.cpp devices.cpp energy.cpp
          gpu_state.cpp gpu_watch.cpp machine.cpp nvlink.cpp nvml.cpp pcie_path.cpp topology.cpp
          spread_threads.cpp xids.cpp
          cpu/cpu_device.cpp cpu/cpu_spec.cpp cpu/quota.cpp
          opencl/opencl_api.cpp opencl/opencl_device.cpp opencl/opencl_queue.cpp
          opencl/opencl_spec.cpp
  CUDA cuda/cublas.cpp cuda/cuda_api.cpp cuda/cuda_device.cpp cuda/cuda_queue.cpp cuda/cuda_spec.cpp cuda/gate.cu
  NO_CUDA cuda/no_cuda.cpp
  LINK gpudyno_core OpenMP::OpenMP_CXX PkgConfig::hwloc PkgConfig::highway)
target_include_directories(gpudyno_device SYSTEM PUBLIC ${GPUDYNO_OPENCL_HEADERS})

gpudyno_library(staging
  SOURCES staging/staging_ring.cpp staging/thread_pool.cpp
  CUDA staging/copy.cpp
  NO_CUDA staging/no_cuda.cpp
  LINK gpudyno_device)
