// Files that describe the program, made from its own code so that they cannot fall behind.
#pragma once

#include "cli/command_line.hpp"
#include "machine/benchmarks/catalog.hpp"

namespace gpudyno {

std::string man_page(const std::vector<CommandHelp>& commands);
std::string bash_completion(const std::vector<CommandHelp>& commands, const Catalog& catalog);
std::string result_json_schema();
std::string winners_json_schema();

}  // namespace gpudyno
