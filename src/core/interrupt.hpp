#pragma once

namespace gpudyno {

/// Turns SIGINT, SIGTERM and SIGHUP into a flag, so that a command can stop and keep its work.
/// Blocking calls return EINTR. For programs only: the library leaves signals alone.
void catch_interrupts();

bool interrupted();

}  // namespace gpudyno
