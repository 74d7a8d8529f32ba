#include "cli/start_affinity.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gpudyno {
namespace {

cpu_set_t start_affinity[8];  // NOLINT(*-c-arrays): used before any library is ready

[[gnu::no_sanitize("address", "undefined")]]
void note_start_affinity() {
  syscall(SYS_sched_getaffinity, 0, sizeof start_affinity, start_affinity);
}

// Only an executable has this section, which runs before the constructors of shared libraries.
[[gnu::section(".preinit_array"), gnu::used]] void (*const note_at_start)() = note_start_affinity;

}  // namespace

void restore_start_affinity() { sched_setaffinity(0, sizeof start_affinity, start_affinity); }

}  // namespace gpudyno
