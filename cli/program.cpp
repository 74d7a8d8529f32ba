#include "cli/program.hpp"

#include <cstdio>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/start_affinity.hpp"
#include "core/interrupt.hpp"
#include "machine/burn/jobs.hpp"
#include "machine/health/health.hpp"
#include "machine/run/jobs.hpp"
#include "machine/run/watch.hpp"
#include "tune/jobs.hpp"
#include "view/terminal_text.hpp"
#include "worker/inventory.hpp"

namespace gpudyno {
namespace {

Exit exit_for(Error::Kind kind) {
  if (kind == Error::Kind::input) return Exit::bad_input;
  return kind == Error::Kind::failure ? Exit::failed : Exit::inconclusive;
}

void print_error(const std::string& message) {
  std::istringstream lines("gpudyno: " + message);
  for (std::string line; std::getline(lines, line);) {
    std::fputs((printable(line) + "\n").c_str(), stderr);
  }
}

Exit run_command(std::vector<std::string> arguments, const Catalog& catalog) {
  try {
    CommandLine line;
    add_commands(line, catalog, arguments);
    return line.run(arguments);
  } catch (const Error& error) {
    print_error(error.what());
    return exit_for(error.kind());
  } catch (const std::exception& error) {
    print_error(error.what());
    return Exit::failed;
  }
}

}  // namespace

void add_commands(CommandLine& line, const Catalog& catalog, std::vector<std::string>& words) {
  add_run_command(line, catalog);
  add_devices_command(line);
  add_health_command(line);
  add_burn_command(line);
  add_report_command(line);
  add_explain_command(line);
  add_compare_command(line);
  add_offload_command(line);
  add_place_command(line, words);
  add_spectrum_command(line);
  add_drift_command(line);
  add_tune_command(line);
}

int run_program(const std::vector<std::string>& arguments, const Catalog& catalog) {
  restore_start_affinity();
  if (arguments.size() == 2 && arguments[0] == worker_flag) {
    Jobs jobs = run_jobs(catalog);
    jobs.merge(discovery_jobs());
    jobs.merge(watch_jobs());
    jobs.merge(health_jobs());
    jobs.merge(burn_jobs());
    jobs.merge(tune::tune_jobs());
    return serve(jobs, arguments[1]);
  }
  const Exit exit = run_command(arguments, catalog);
  return static_cast<int>(interrupted() ? Exit::interrupted : exit);
}

}  // namespace gpudyno
