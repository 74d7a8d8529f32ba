#include "cli/on_every_host.hpp"

#include "cli/all_tools.hpp"
#include "core/format.hpp"
#include "core/interrupt.hpp"

namespace gpudyno {

Exit on_every_host(Outputs& outputs, const Criteria& criteria,
                   const std::function<std::optional<Result>(Cluster&)>& measure) {
  Cluster cluster;
  if (const std::string& why = cluster.world().why_apart(); !why.empty()) {
    const std::string warning = formatted(
        "gpudyno: warning: without MPI ({}), each task measures and writes for itself. 'gpudyno "
        "report' merges the files.",
        why);
    if (cluster.launch().local_rank == 0) std::fputs((printable(warning) + "\n").c_str(), stderr);
    for (std::optional<std::string>* name : {&outputs.json, &outputs.csv, &outputs.html}) {
      if (*name) name_for_task(**name, cluster.launch());
    }
  }
  // The launcher's exit status is the leader's, as long as the others have nothing to add.
  if (!cluster.agree([&] { outputs.prepare(); })) return Exit::fine;
  catch_interrupts();
  std::optional<Result> result = measure(cluster);
  Exit exit = Exit::fine;
  if (!result) return exit;
  // Written before the others may end, for a launcher that then loses patience with the leader.
  cluster.agree([&] {
    result->criteria = criteria;
    judge(*result);
    outputs.write(*result, render_terminal);
    exit = exit_for(result->verdict);
  });
  cluster.world().leave();
  return exit;
}

}  // namespace gpudyno
