#include "worker/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <sstream>

#include "core/format.hpp"
#include "core/text.hpp"
#include "device/sysfs.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

constexpr int most_ranks = 1 << 24;
constexpr int most_local_ranks = 1 << 14;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Error malformed(const char* name, std::string_view wanted) {
  return {Error::Kind::input,
          formatted("{} is '{}', which is not {}", name, variable(name), wanted)};
}

std::optional<int> number_in(const char* name, int most = most_ranks) {
  const std::string_view text = variable(name);
  if (text.empty()) return std::nullopt;
  int number = -1;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  if (rest != text.end() || number < 0 || number > most) {
    throw malformed(name, formatted("a whole number from 0 to {}", most));
  }
  return number;
}

/// Slurm writes "4(x2),3" for two hosts of four tasks and one of three.
std::optional<int> tasks_on_this_host(const char* name) {
  if (variable(name).empty()) return std::nullopt;
  long hosts_before = number_in("SLURM_NODEID").value_or(0);
  std::istringstream items{std::string(variable(name))};
  for (std::string item; std::getline(items, item, ',');) {
    char* rest = nullptr;
    const long tasks = std::strtol(item.c_str(), &rest, 10);
    const long hosts =
        std::string_view(rest).starts_with("(x") ? std::strtol(rest + 2, nullptr, 10) : 1;
    if (tasks < 1 || tasks > most_local_ranks || hosts < 1) break;
    if (hosts_before < hosts) return static_cast<int>(tasks);
    hosts_before -= hosts;
  }
  throw malformed(name, "a list of tasks with an entry for this host");
}

/// How many processes up Slurm's step daemon is: 1 for a task. 0 if it is no ancestor.
int generations_to_step_daemon() {
  std::string process = std::to_string(getppid());
  for (int generation = 1; !process.empty() && process != "0"; ++generation) {
    const std::string status = formatted("/proc/{}/status", process);
    if (value_in(status, "Name") == "slurmstepd") return generation;
    process = value_in(status, "PPid");
  }
  return 0;
}

/// Under `srun --pty bash` only the first task reads commands. A step that is started from there
/// inherits the variable, but its tasks have no terminal.
bool is_in_slurm_terminal() {
  if (variable("SLURM_PTY_PORT").empty() || number_in("SLURM_PROCID").value_or(0) > 0) return false;
  const int generations = generations_to_step_daemon();
  return generations == 0 || (generations > 1 && std::ifstream("/dev/tty").is_open());
}

/// The shell of sbatch, salloc or `srun --pty` has a task's variables, but it is alone.
bool is_slurm_shell() {
  if (is_in_slurm_terminal()) return true;
  const std::string_view step = variable("SLURM_STEP_ID");
  return step.empty() ? variable("ENVIRONMENT") == "BATCH" : step.starts_with("42949672");
}

std::optional<Launch> slurm_launch() {
  const std::optional<int> local_rank = number_in("SLURM_LOCALID", most_local_ranks);
  if (!local_rank || is_slurm_shell()) return std::nullopt;
  Launch launch{Launch::Launcher::slurm, *local_rank};
  for (const char* name : {"SLURM_STEP_TASKS_PER_NODE", "SLURM_TASKS_PER_NODE"}) {
    if (!launch.local_ranks) launch.local_ranks = tasks_on_this_host(name);
  }
  if (!launch.local_ranks)
    launch.local_ranks = number_in("SLURM_NTASKS_PER_NODE", most_local_ranks);
  for (const char* name : {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}) {
    if (!launch.ranks) launch.ranks = number_in(name);
  }
  return launch;
}

Launch innermost_launch() {
  struct Names {
    Launch::Launcher launcher;
    const char* local_rank;
    const char* local_ranks;
    const char* ranks;
  };
  using enum Launch::Launcher;
  for (const Names& names : {
           Names{torchrun, "LOCAL_RANK", "LOCAL_WORLD_SIZE", "WORLD_SIZE"},
           Names{open_mpi, "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE",
                 "OMPI_COMM_WORLD_SIZE"},
           Names{mpich, "MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_SIZE"},
           Names{pals, "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PMI_SIZE"},
           Names{flux, "FLUX_TASK_LOCAL_ID", "", "FLUX_JOB_SIZE"},
       }) {
    if (const std::optional<int> local_rank = number_in(names.local_rank, most_local_ranks)) {
      return {names.launcher, *local_rank, number_in(names.local_ranks, most_local_ranks),
              number_in(names.ranks)};
    }
  }
  return slurm_launch().value_or(Launch());
}

}  // namespace

int Launch::tasks() const {
  // PALS need not tell the size of the job, and its first rank would take itself for the only one.
  const int least = launcher == Launcher::pals ? 2 : 1;
  return ranks.value_or(std::max(local_ranks.value_or(local_rank + 1), least));
}

bool Launch::has_neighbours() const { return local_ranks.value_or(tasks()) > 1; }

std::string Launch::launcher_name() const {
  constexpr std::array names{"", "Open MPI", "MPICH", "Slurm", "torchrun", "Cray PALS", "Flux"};
  return names.at(static_cast<std::size_t>(launcher));
}

std::string Launch::unbinding_option() const {
  constexpr std::array options{"",
                               "mpirun --bind-to none",
                               "mpiexec -bind-to none",
                               "srun --cpu-bind=none",
                               "torchrun without --numa-binding",
                               "mpiexec --cpu-bind none",
                               "flux run -o cpu-affinity=off"};
  return options.at(static_cast<std::size_t>(launcher));
}

Launch read_launch() {
  const Launch launch = innermost_launch();
  if (launch.local_ranks && launch.local_rank >= *launch.local_ranks) {
    throw Error(Error::Kind::input,
                formatted("{}'s variables give local rank {}, but only {} on this host",
                          launch.launcher_name(), launch.local_rank,
                          count_of(*launch.local_ranks, "rank")));
  }
  return launch;
}

}  // namespace gpudyno
