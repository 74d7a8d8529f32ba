#include "worker/world.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <thread>

#include "core/format.hpp"
#include "core/option_values.hpp"
#include "core/shared_library.hpp"
#include "gpudyno/error.hpp"
#include "worker/mpi_module.hpp"

namespace gpudyno {
namespace {

SharedLibrary load_mpi_module() {
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string beside = folder / "gpudyno-mpi.so";
  const std::string installed = folder / "../lib/gpudyno/gpudyno-mpi.so";
  return {
      {beside, installed},
      "a build on a machine that has MPI's headers (libopenmpi-dev), and needs that MPI's library"};
}

/// Without one, as under `srun --mpi=none`, MPI would abort the program.
bool launcher_serves_mpi() {
  return std::ranges::any_of(
      std::array{"PMIX_RANK", "PMI_RANK", "PMI_PORT", "OMPI_MCA_orte_hnp_uri"},
      [](const char* name) { return std::getenv(name) != nullptr; });
}

/// The naps grow with the wait, so that it ends at most half a percent late. Returns whether it is
/// done.
bool nap_until(const std::function<bool()>& done, World::Deadline deadline) {
  using std::chrono::microseconds;
  const auto start = std::chrono::steady_clock::now();
  while (!done()) {
    const auto now = std::chrono::steady_clock::now();
    if (now > deadline) return false;
    const auto waited = std::chrono::duration_cast<microseconds>(now - start);
    std::this_thread::sleep_for(std::clamp(waited / 200, microseconds(50), microseconds(20000)));
  }
  return true;
}

}  // namespace

struct World::Module {
  SharedLibrary library = load_mpi_module();
  GPUDYNO_LOADED(gpudyno_mpi_start);
  GPUDYNO_LOADED(gpudyno_mpi_finish);
  GPUDYNO_LOADED(gpudyno_mpi_send);
  GPUDYNO_LOADED(gpudyno_mpi_sent);
  GPUDYNO_LOADED(gpudyno_mpi_peek);
  GPUDYNO_LOADED(gpudyno_mpi_receive);
};

World::World(const Launch& launch) {
  if (launch.tasks() < 2) return;
  if (!launcher_serves_mpi() || launch.launcher == Launch::Launcher::torchrun) {
    why_apart_ = launch.launcher == Launch::Launcher::slurm
                     ? "srun offers none, as it would with --mpi=pmix"
                     : launch.launcher_name() + " offers none";
    return;
  }
  try {
    module_ = std::make_unique<Module>();
  } catch (const Error& error) {
    why_apart_ = error.what();
    return;
  }
  auto* speaks_pmi = module_->library.find<int()>("gpudyno_mpi_speaks_pmi");
  if (launch.launcher == Launch::Launcher::slurm && std::getenv("PMIX_RANK") == nullptr &&
      speaks_pmi != nullptr && speaks_pmi() == 0) {
    why_apart_ = "this Open MPI lacks Slurm's PMI, and needs srun --mpi=pmix";
    module_.reset();
    return;
  }
  module_->gpudyno_mpi_start(&rank_, &size_);
  if (size_ > 1) return;
  leave();
  why_apart_ = "gpudyno-mpi.so was built for another MPI than the launcher's";
}

World::~World() = default;

World::Deadline World::patience_beyond(std::chrono::duration<double> work) {
  const char* given = std::getenv("GPUDYNO_PATIENCE");
  const std::chrono::duration<double> spare(
      given != nullptr ? parse_seconds("GPUDYNO_PATIENCE", given) : 300);
  return std::chrono::steady_clock::now() +
         std::chrono::duration_cast<std::chrono::steady_clock::duration>(work + spare);
}

void World::send(int to, const std::string& message) const {
  if (message.size() > INT_MAX) throw Error(Error::Kind::failure, "a rank's result is over 2 GiB");
  if (is_lost(to)) return;
  // MPI may still read it after we have given up.
  auto kept = std::make_shared<std::string>(message);
  module_->gpudyno_mpi_send(to, kept->data(), static_cast<int>(kept->size()));
  if (!nap_until([&] { return module_->gpudyno_mpi_sent() != 0; },
                 rank_ == 0 ? patience_beyond({}) : Deadline::max())) {
    lost_[to] = kept;
  }
}

std::string World::receive(int from, Deadline deadline) const {
  int count = -1;
  if (is_lost(from) ||
      !nap_until([&] { return (count = module_->gpudyno_mpi_peek(from)) >= 0; }, deadline)) {
    lost_.try_emplace(from);
    return "";
  }
  std::string message(count, '\0');
  module_->gpudyno_mpi_receive(from, message.data(), count);
  return message;
}

std::vector<std::string> World::gather(std::string message, Deadline deadline) const {
  if (rank_ != 0) {
    send(0, message);
    return {};
  }
  std::vector<std::string> messages;
  messages.push_back(std::move(message));
  for (int from = 1; from < size_; ++from) messages.push_back(receive(from, deadline));
  return messages;
}

std::string World::scatter(const std::vector<std::string>& messages) const {
  if (rank_ != 0) return receive(0);
  for (int to = 1; to < size_; ++to) send(to, messages.at(to));
  return messages.at(0);
}

void World::leave() {
  // MPI would wait for a lost rank for ever. The launcher ends the others once this one is gone.
  if (module_ && lost_.empty()) module_->gpudyno_mpi_finish();
  module_.reset();
}

}  // namespace gpudyno
