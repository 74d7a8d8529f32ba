find_library(GPUDYNO_FFTW fftw3f REQUIRED)
add_executable(spectrum_fftw spectrum_fftw.cpp)
target_link_libraries(spectrum_fftw PRIVATE gpudyno_spectrum_reference ${GPUDYNO_FFTW})
