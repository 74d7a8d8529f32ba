#include "cli/on_every_host.hpp"

#include "cli/all_tools.hpp"
#include "cli/checkpoints.hpp"
#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/output_file.hpp"
#include "worker/this_host.hpp"

namespace gpudyno {
namespace {

/// The leader hears from a rank only at the end. Until then each keeps a file of its own.
Outputs interim_outputs_of(const Outputs& outputs, int rank) {
  if (!outputs.json || !is_replaceable_file(*outputs.json)) return {};
  std::string name = formatted("{}.{}.{}.partial", *outputs.json, host_name(), rank);
  expand_host(name);
  return {.json = name};
}

}  // namespace

Exit on_every_host(
    Outputs& outputs, const Criteria& criteria, std::chrono::seconds period,
    const std::function<std::optional<Result>(Cluster&, const SaveProgress&)>& measure) {
  Cluster cluster;
  if (const std::string& why = cluster.world().why_apart(); !why.empty()) {
    const std::string warning = formatted(
        "gpudyno: warning: without MPI ({}), each task measures and writes for itself. 'gpudyno "
        "report' merges the files.",
        why);
    if (cluster.launch().local_rank == 0) std::fputs((printable(warning) + "\n").c_str(), stderr);
    for (std::optional<std::string>* name :
         {&outputs.json, &outputs.csv, &outputs.html, &outputs.prometheus}) {
      if (*name) name_for_task(**name, cluster.launch());
    }
  }
  // The launcher's exit status is the leader's, as long as the others have nothing to add.
  if (!cluster.agree([&] { outputs.prepare(); })) return Exit::fine;
  catch_interrupts();
  Checkpoints files(outputs, criteria, period);
  Checkpoints interim(interim_outputs_of(outputs, cluster.world().rank()), criteria, period);
  const bool alone = cluster.world().size() == 1;
  std::optional<Result> result = measure(cluster, [&](const std::function<Result()>& so_far) {
    (alone ? files : interim).save(so_far);
  });
  Exit exit = Exit::fine;
  if (!result) return exit;
  // Written before the others may end, for a launcher that then loses patience with the leader.
  const bool written = cluster.agree([&] {
    result->criteria = criteria;
    judge(*result);
    if (!result->complete) files.keep_earlier_files();
    outputs.write(*result, render_terminal);
    files.finish(result->complete);
    exit = exit_for(result->verdict);
  });
  if (written && !alone) {
    interim.remove_files();
    interim.finish(true);
  }
  cluster.world().leave();
  return exit;
}

}  // namespace gpudyno
