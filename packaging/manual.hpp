// The man page and the shell's completion, both made from the commands' own help.
#pragma once

#include "benchmarks/catalog.hpp"
#include "cli/command_line.hpp"

namespace gpudyno {

std::string man_page(const std::vector<CommandHelp>& commands);
std::string bash_completion(const std::vector<CommandHelp>& commands, const Catalog& catalog);

}  // namespace gpudyno
