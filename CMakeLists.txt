cmake_minimum_required(VERSION 3.25)
project(gpudyno VERSION 0.1.0 LANGUAGES CXX)

option(GPUDYNO_CUDA "Build the CUDA back end if nvcc is found" ON)
option(GPUDYNO_TESTS "Build the tests and the rival programs in bench/" OFF)
option(GPUDYNO_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/cuda.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/embed.cmake)

# A folder includes only those above it.
add_subdirectory(src/core)
add_subdirectory(src/result)
add_subdirectory(src/device)
add_subdirectory(src/spectrum)
add_subdirectory(src/measure)
add_subdirectory(src/analysis)
add_subdirectory(src/report)
add_subdirectory(src/benchmarks)
add_subdirectory(src/runner)
add_subdirectory(cli)

include(cmake/library.cmake)

if(GPUDYNO_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples/spectrum)
endif()
