gpudyno_library(spectrum
  SOURCES plan.cpp setup.cpp windows.cpp cpu/engine.cpp cpu/library_transform.cpp
  SIMD cpu/row_steps.cpp cpu/simd_transform.cpp
  CUDA cuda/cufft.cpp cuda/engine.cpp cuda/fused_transform.cpp cuda/library_transform.cpp
       cuda/pipeline.cpp cuda/runtime.cpp cuda/finish.cu cuda/one_pass.cu cuda/two_pass.cu
  NO_CUDA cuda/no_cuda.cpp
  LINK gpudyno_device)
target_include_directories(gpudyno_spectrum SYSTEM PRIVATE
  ${GPUDYNO_KISSFFT_HEADERS} ${GPUDYNO_BOOST_MATH_HEADERS})

gpudyno_library(spectrum_reference SOURCES reference.cpp LINK gpudyno_spectrum)

add_subdirectory(formats)
add_subdirectory(stream)
