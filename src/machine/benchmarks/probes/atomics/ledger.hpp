// Atomic operations happen in any order, so they are checked by what no order can change.
#pragma once

#include <string>
#include <vector>

#include "core/portable.h"
#include "measure/check.hpp"

namespace gpudyno {

/// What a kernel left after `steps` operations of each thread, on cells that began at zero.
struct AtomicLedger {
  std::string operation;  ///< "add", "exchange" or "cas".
  std::string type;       ///< "i32", "u64", "f32" and so on.
  u64 sharers = 1;
  u64 steps = 0;
  std::vector<u32> cells;  ///< A 64-bit cell is two of these.
  std::vector<u64> tallies;
};

inline u64 bytes_of_type(const std::string& type) { return type.ends_with("64") ? 8 : 4; }

Check check_atomics(const AtomicLedger& ledger);

}  // namespace gpudyno
