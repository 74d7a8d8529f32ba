#pragma once

#include <string>
#include <vector>

#include "machine/benchmarks/catalog.hpp"

namespace gpudyno {

/// All of gpudyno, as a command or as a worker. Returns the exit status.
int run_program(const std::vector<std::string>& arguments, const Catalog& catalog);

}  // namespace gpudyno
