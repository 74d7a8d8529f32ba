# Rival programs. None is part of the product.

find_library(GPUDYNO_FFTW fftw3f REQUIRED)
add_executable(spectrum_fftw spectrum_fftw.cpp)
target_link_libraries(spectrum_fftw PRIVATE gpudyno_spectrum_reference ${GPUDYNO_FFTW})

add_executable(tune_replay tune_replay.cpp)
target_link_libraries(tune_replay PRIVATE gpudyno_tune)

if(GPUDYNO_HAS_CUDA)
  add_executable(bare_copy bare_copy.cpp)
  target_link_libraries(bare_copy PRIVATE gpudyno_settings CUDA::cudart_static)
endif()

add_executable(longest_launch longest_launch.cpp)
target_link_libraries(longest_launch PRIVATE gpudyno_benchmarks)
