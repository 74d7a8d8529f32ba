# Rival programs. None is part of the product.

find_library(GPUDYNO_FFTW fftw3f REQUIRED)
add_executable(spectrum_fftw spectrum_fftw.cpp)
target_link_libraries(spectrum_fftw PRIVATE gpudyno_spectrum_reference ${GPUDYNO_FFTW})

add_executable(tune_replay tune_replay.cpp)
target_link_libraries(tune_replay PRIVATE gpudyno_tune)

if(GPUDYNO_HAS_CUDA)
  foreach(program bare_copy bare_start)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE gpudyno_settings CUDA::cudart_static)
  endforeach()
endif()

add_executable(longest_launch longest_launch.cpp)
target_link_libraries(longest_launch PRIVATE gpudyno_benchmarks)
