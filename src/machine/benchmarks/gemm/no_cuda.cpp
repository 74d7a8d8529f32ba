// Stands in for tuned.cpp in a build without nvcc.
#include "gpudyno/error.hpp"
#include "machine/benchmarks/gemm/tuned.hpp"

namespace gpudyno::gemm {

Multiply tuned_multiply(const Device& /*device*/, const Queue& /*queue*/) {
  throw Error(Error::Kind::unavailable, "this build has no CUDA back end");
}

}  // namespace gpudyno::gemm
