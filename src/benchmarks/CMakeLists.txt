gpudyno_library(benchmarks
  SOURCES catalog.cpp sizes.cpp
          arithmetic/arithmetic.cpp arithmetic/reference.cpp
          memory/caches.cpp memory/memory.cpp memory/reads.cpp memory/streams.cpp
          powerspectrum/powerspectrum.cpp
          transfer/between_cards.cpp transfer/route.cpp transfer/transfer.cpp
  SIMD arithmetic/kernels_cpu.cpp memory/kernels_cpu.cpp powerspectrum/kernels_cpu.cpp
  LINK gpudyno_measure)
gpudyno_portable_kernels(gpudyno_benchmarks arithmetic arithmetic/shape.h arithmetic/kernels.cl)
gpudyno_portable_kernels(gpudyno_benchmarks memory memory/shape.h memory/kernels.cl)
gpudyno_portable_kernels(gpudyno_benchmarks powerspectrum powerspectrum/kernels.cl)
