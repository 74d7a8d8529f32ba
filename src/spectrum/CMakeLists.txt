gpudyno_library(spectrum
  SOURCES plan.cpp setup.cpp windows.cpp
          cpu/backend.cpp cpu/engine.cpp cpu/library_transform.cpp cpu/whiten.cpp
          sweep/folds.cpp sweep/outbox.cpp sweep/pulse_stage.cpp sweep/rates.cpp
          sweep/spike_stage.cpp sweep/stage.cpp sweep/sweep.cpp sweep/tape.cpp
  SIMD cpu/fold.cpp cpu/row_steps.cpp cpu/simd_transform.cpp
  CUDA cuda/backend.cpp cuda/cufft.cpp cuda/engine.cpp cuda/fused_transform.cpp
       cuda/library_transform.cpp cuda/pipeline.cpp cuda/runtime.cpp
       cuda/finish.cu cuda/fold.cu cuda/one_pass.cu cuda/two_pass.cu cuda/whiten.cu
  NO_CUDA cuda/no_cuda.cpp
  LINK gpudyno_device)
target_include_directories(gpudyno_spectrum SYSTEM PRIVATE
  ${GPUDYNO_KISSFFT_HEADERS} ${GPUDYNO_BOOST_MATH_HEADERS})

gpudyno_library(spectrum_reference SOURCES reference.cpp LINK gpudyno_spectrum)

add_subdirectory(formats)
add_subdirectory(stream)
