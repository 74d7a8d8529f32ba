#include "machine/benchmarks/probes/atomics/ledger.hpp"

#include <bit>

#include "core/format.hpp"
#include "machine/benchmarks/probes/atomics/operands.hpp"

namespace gpudyno {
namespace {

u64 bits_of_whole(i64 whole, const std::string& type) {
  if (type.front() != 'f') return whole;
  return bytes_of_type(type) == 8 ? std::bit_cast<u64>(static_cast<double>(whole))
                                  : bits_of_float(static_cast<float>(whole));
}

}  // namespace

Check check_atomics(const AtomicLedger& ledger) {
  const auto& [operation, type, sharers, steps, cells, tallies] = ledger;
  const bool wide = bytes_of_type(type) == 8;
  const bool adds = operation == "add";
  const bool exchanges = operation == "exchange";
  for (u64 cell = 0; cell < tallies.size() / sharers; ++cell) {
    u64 tally = 0;
    u64 handed_in = 0;
    for (u64 thread = cell * sharers; thread < (cell + 1) * sharers; ++thread) {
      tally += tallies[thread];
      handed_in += adds
                       ? steps * addend_of(thread, type.front() != 'u', wide && type.front() != 'f')
                       : steps * first_token_of(thread) + steps * (steps - 1) / 2;
    }
    // A try fails only if another has succeeded since the last one.
    if (!adds && !exchanges && tally < steps) {
      return {.fault =
                  formatted("only {} swaps of cell {} succeeded in {} steps", tally, cell, steps)};
    }
    // Every token has come back to some thread, or is still in the cell.
    u64 expected = exchanges ? handed_in - tally
                             : bits_of_whole(static_cast<i64>(adds ? handed_in : tally), type);
    if (!wide) expected &= UINT32_MAX;
    const u64 found = wide ? cells[2 * cell] | u64{cells[2 * cell + 1]} << 32 : cells[cell];
    if (found != expected) return check_equal(formatted("cell {}", cell), found, expected);
  }
  return {.error = UlpError{}};
}

}  // namespace gpudyno
