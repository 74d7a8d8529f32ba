# gpudyno with a catalog of benchmarks that go wrong on purpose.
add_executable(faulty_gpudyno faulty_gpudyno.cpp)
target_link_libraries(faulty_gpudyno PRIVATE gpudyno_cli)
gpudyno_portable_kernels(faulty_gpudyno faulty faulty.h faulty.cl)
set_target_properties(faulty_gpudyno PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
file(CREATE_LINK ../gpudyno-mpi.so ${PROJECT_BINARY_DIR}/tests/gpudyno-mpi.so SYMBOLIC)

add_library(stand_in_driver MODULE stand_in_driver.cpp)
set_target_properties(stand_in_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand-in-driver)

add_library(stand_in_nvml SHARED stand_in_nvml.cpp)
target_link_libraries(stand_in_nvml PRIVATE gpudyno_settings)
set_target_properties(stand_in_nvml PROPERTIES
  OUTPUT_NAME nvidia-ml SUFFIX .so.1 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand-in-nvml)

add_library(faulty_nccl MODULE faulty_nccl.cpp)
target_link_libraries(faulty_nccl PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(faulty_nccl PROPERTIES
  OUTPUT_NAME nccl SUFFIX .so.2 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand-in-nccl)

if(EXISTS ${GPUDYNO_OPENCL_HEADERS}/CL/cl_layer.h)
  add_library(retyping_layer MODULE retyping_layer.cpp)
  target_include_directories(retyping_layer SYSTEM PRIVATE ${GPUDYNO_OPENCL_HEADERS})
  set_target_properties(retyping_layer PROPERTIES
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
