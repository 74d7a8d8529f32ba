gpudyno_library(measure
  SOURCES bench.cpp check.cpp joules.cpp rounds.cpp sampling.cpp seeded_data.cpp stopping.cpp
  SIMD seeded_data_cpu.cpp
  LINK gpudyno_device gpudyno_result)
gpudyno_portable_kernels(gpudyno_measure seeded_data exact.h seeded_data.cl)
