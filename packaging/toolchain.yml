# The toolchain of scripts/package. CUDA 12.9 is the last for GPUs before Turing, and glibc 2.28
# is that of Rocky Linux 8.
channels: [conda-forge]
dependencies:
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - libcufft-dev
  - libcublas  # For the image.
  - gxx_linux-64=13
  - sysroot_linux-64=2.28
  - python=3.12
  - pip
  - cli11=2.4
  - fmt=9.1
  - libboost-headers=1.83
  - libhwloc
  - libxml2-devel=2.15.3=h530aa45_0  # For hwloc. This build does without 35 MB of ICU.
  - zlib
  - lz4-c
  - zstd
  - nlohmann_json=3.11
  - opencl-headers
  - openmpi=5
  - tomlplusplus=3.3
