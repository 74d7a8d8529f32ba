// The addresses of the drift search's kernels. Each takes its job by value.
#pragma once

namespace gpudyno::spectrum::cuda {

inline constexpr int tree_threads = 128;
/// A thread of a last pass takes so many neighbouring starts, whose paths share most of their
/// terms. An odd number keeps its reads of shared memory apart in the banks.
inline constexpr int starts_per_thread = 5;
inline constexpr int shears_per_block = 6;

const void* measure_cells_kernel();    ///< A warp for each cell, and a row for each y.
const void* weigh_powers_kernel();     ///< A thread for each column, likewise.
const void* widen_columns_kernel();    ///< The same.
const void* measure_columns_kernel();  ///< A thread for each column.
const void* measure_trends_kernel();   ///< A warp for each trend.
const void* remove_trends_kernel();    ///< A thread for each column.
/// Blocks of tree_threads: x for starts, y for each input path of each output block, z for shears.
const void* combine_kernel(int radix, bool last);

}  // namespace gpudyno::spectrum::cuda
