gpudyno_library(benchmarks
  SOURCES catalog.cpp sizes.cpp arithmetic/arithmetic.cpp arithmetic/reference.cpp cores/cores.cpp
          cores/scaler.cpp cores/visits.cpp gemm/cpu_blas.cpp gemm/gemm.cpp
          gemm/pieces.cpp gemm/reference.cpp gemm/variants.cpp gemm/workload.cpp
          hybrid/gpu_line.cpp hybrid/job.cpp hybrid/team.cpp memory/memory.cpp
          memory/reads.cpp memory/streams.cpp offload/offload.cpp powerspectrum/powerspectrum.cpp
          probes/chains.cpp spectrum/drifts.cpp spectrum/pulses.cpp spectrum/spectrum.cpp
          spectrum/trees.cpp spectrum/workload.cpp transfer/route.cpp transfer/transfer.cpp
          probes/access/access.cpp probes/atomics/atomics.cpp probes/atomics/ledger.cpp
          probes/precision/long_runs.cpp probes/precision/precision.cpp
          probes/registers/registers.cpp probes/warp/reference.cpp probes/warp/warp.cpp
          hybrid/orders.cpp hybrid/rank_assignment.cpp hybrid/run.cpp hybrid/split.cpp
          collective/collective.cpp collective/member.cpp collective/narrowing.cpp
          collective/teams.cpp integrity/tally.cpp integrity/vote.cpp tensor/checked_gemm.cpp
          tensor/means.cpp tensor/tensor.cpp
  SIMD    arithmetic/kernels_cpu.cpp memory/kernels_cpu.cpp powerspectrum/kernels_cpu.cpp
          tensor/kernels_cpu.cpp
  CUDA    gemm/tuned.cpp gemm/tuned_kernels.cu spectrum/cufft_baselines.cpp
          spectrum/drift_baselines.cu spectrum/gpu.cpp spectrum/kernels.cu
  NO_CUDA gemm/no_cuda.cpp spectrum/no_cuda.cpp
  LINK gpudyno_measure gpudyno_placement gpudyno_spectrum_drift gpudyno_spectrum_reference
       gpudyno_staging gpudyno_worker)
gpudyno_portable_kernels(gpudyno_benchmarks arithmetic arithmetic/shape.h arithmetic/kernels.cl)
gpudyno_portable_kernels(gpudyno_benchmarks gemm gemm/shape.h gemm/kernels.cl)
gpudyno_portable_kernels(gpudyno_benchmarks memory memory/shape.h memory/kernels.cl)
gpudyno_cuda_kernels(gpudyno_benchmarks plain_tree spectrum/plain_tree.cu)
gpudyno_portable_kernels(gpudyno_benchmarks powerspectrum powerspectrum/kernels.cl)
gpudyno_portable_kernels(gpudyno_benchmarks tensor tensor/shape.h tensor/kernels.cl tensor/mma.cl)
gpudyno_portable_kernels(gpudyno_benchmarks collective collective/kernels.cl)
gpudyno_cuda_kernels(gpudyno_benchmarks vote integrity/kernels.cu)

gpudyno_portable_kernels(gpudyno_benchmarks access probes/access/places.h probes/access/kernels.cl)
gpudyno_portable_kernels(gpudyno_benchmarks precision
  probes/precision/methods.h probes/precision/kernels.cl)
foreach(probe atomics registers warp)
  gpudyno_cuda_kernels(gpudyno_benchmarks ${probe} probes/${probe}/kernels.cu)
endforeach()
# The host must round as the kernels do.
set_source_files_properties(probes/precision/long_runs.cpp PROPERTIES
  COMPILE_OPTIONS -ffp-contract=off)

if(GPUDYNO_HAS_CUDA)
  set(callback ${CMAKE_CURRENT_BINARY_DIR}/store_power.fatbin)
  add_custom_command(OUTPUT ${callback} DEPENDS spectrum/store_power.cu VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CUDA_COMPILER} -dc -fatbin -gencode=arch=compute_75,code=lto_75
            "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
            -o ${callback} ${CMAKE_CURRENT_SOURCE_DIR}/spectrum/store_power.cu)
  gpudyno_embed(gpudyno_benchmarks store_power ${callback})
endif()
