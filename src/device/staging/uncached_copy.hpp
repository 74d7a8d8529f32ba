#pragma once

#include <cstddef>

namespace gpudyno {

/// memcpy with streaming stores. The destination is not read first, and a GPU that fetches it
/// afterwards need not ask this core's cache for every line.
void uncached_copy(char* to, const char* from, std::size_t bytes);

}  // namespace gpudyno
