#include "machine/benchmarks/catalog.hpp"

namespace gpudyno {

Catalog catalog() {
  return {
      memory_group(),        arithmetic_group(), transfer_group(),  cores_group(),
      powerspectrum_group(), spectrum_group(),   gemm_group(),      offload_group(),
      integrity_group(),     tensor_group(),     access_group(),    atomics_group(),
      warp_group(),          registers_group(),  precision_group(), collective_group(),
      hybrid_group(),
  };
}

}  // namespace gpudyno
