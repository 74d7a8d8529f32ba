#pragma once

#include "benchmarks/catalog.hpp"

namespace gpudyno {

/// The matrix product, from three loops on one core up to cuBLAS.
Group gemm_group();

/// Throws an input Error for a size of the user's that a device could never hold.
void require_room_for_products(const std::vector<Params>& sizes, const std::vector<Spec>& devices);

}  // namespace gpudyno
