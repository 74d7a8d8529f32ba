// One function, in a file of its own, for each command.
#pragma once

#include "cli/command_line.hpp"
#include "machine/benchmarks/catalog.hpp"

namespace gpudyno {

/// All of those below.
void add_commands(CommandLine& line, const Catalog& catalog, std::vector<std::string>& words);

void add_run_command(CommandLine& line, const Catalog& catalog);
void add_devices_command(CommandLine& line);
void add_health_command(CommandLine& line);
void add_burn_command(CommandLine& line);
void add_report_command(CommandLine& line);
void add_explain_command(CommandLine& line);
void add_compare_command(CommandLine& line);
void add_offload_command(CommandLine& line);
/// Takes the command that follows "--" out of the program's `words`.
void add_place_command(CommandLine& line, std::vector<std::string>& words);
void add_spectrum_command(CommandLine& line);
void add_drift_command(CommandLine& line);
void add_tune_command(CommandLine& line);

}  // namespace gpudyno
