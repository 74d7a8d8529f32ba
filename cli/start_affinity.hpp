#pragma once

namespace gpudyno {

/// Lets the main thread, and so its workers, use every core that the process was started with.
/// Under OMP_PROC_BIND the OpenMP runtime has narrowed that to one before main() begins.
void restore_start_affinity();

}  // namespace gpudyno
