# Sets GPUDYNO_HAS_CUDA and, with it, the CUDA language and its architectures.

set(GPUDYNO_HAS_CUDA OFF)
if(NOT GPUDYNO_CUDA)
  return()
endif()

find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER)
  message(NOTICE
    "gpudyno: nvcc was not found, so this build has no CUDA back end (the CPU and OpenCL work).\n"
    "  To add it, install NVIDIA's CUDA toolkit 12 or 13, put nvcc on PATH and build again:\n"
    "  https://developer.nvidia.com/cuda-downloads\n"
    "  Under WSL2 install the toolkit alone (cuda-toolkit, for WSL-Ubuntu), never a Linux driver:\n"
    "  the driver is the one in Windows.")
  return()
endif()

# Machine code for the GPUs in this machine. With none to ask: Hopper's, and PTX for the rest.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE answer RESULT_VARIABLE status ERROR_QUIET TIMEOUT 20)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE supported)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${answer}")
  string(REPLACE "." "" capabilities "${capabilities}")
  set(architectures "")
  foreach(capability IN LISTS capabilities)
    if(status EQUAL 0 AND supported MATCHES "sm_${capability}\n")
      list(APPEND architectures ${capability}-real)
    endif()
  endforeach()
  list(REMOVE_DUPLICATES architectures)
  if(NOT architectures)
    set(architectures 75-virtual 90-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures, such as 80;90")
endif()

enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
# CMake learned nvcc's option for C++20 in 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(GPUDYNO_HAS_CUDA ON)
