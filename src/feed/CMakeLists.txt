gpudyno_library(feed
  SOURCES copy_ways.cpp crew.cpp staging_ring.cpp
  SIMD uncached_copy.cpp
  CUDA copy.cpp
  NO_CUDA no_cuda.cpp
  LINK gpudyno_device)
