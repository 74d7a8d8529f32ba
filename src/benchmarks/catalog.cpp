#include "benchmarks/catalog.hpp"

#include "benchmarks/arithmetic/arithmetic.hpp"
#include "benchmarks/cores/cores.hpp"
#include "benchmarks/gemm/gemm.hpp"
#include "benchmarks/hybrid/hybrid.hpp"
#include "benchmarks/memory/memory.hpp"
#include "benchmarks/offload/offload.hpp"
#include "benchmarks/powerspectrum/powerspectrum.hpp"
#include "benchmarks/probes/probes.hpp"
#include "benchmarks/spectrum/spectrum.hpp"
#include "benchmarks/transfer/transfer.hpp"

namespace gpudyno {

Catalog catalog() {
  return {
      memory_group(),        arithmetic_group(), transfer_group(), cores_group(),
      powerspectrum_group(), spectrum_group(),   gemm_group(),     offload_group(),
      access_group(),        atomics_group(),    warp_group(),     registers_group(),
      precision_group(),     hybrid_group(),
  };
}

}  // namespace gpudyno
