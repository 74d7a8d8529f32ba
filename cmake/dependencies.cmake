# Everything comes from the system; scripts/packages.sh lists the packages.

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
find_path(GPUDYNO_OPENCL_HEADERS CL/cl.h REQUIRED)
find_path(GPUDYNO_KISSFFT_HEADERS kissfft/kissfft.hh REQUIRED)
find_path(GPUDYNO_BOOST_MATH_HEADERS boost/math/special_functions/gamma.hpp REQUIRED)

find_program(GPUDYNO_CCACHE ccache)
if(GPUDYNO_CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${GPUDYNO_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${GPUDYNO_CCACHE})
endif()
