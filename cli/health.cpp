#include "machine/health/health.hpp"

#include "cli/commands.hpp"
#include "cli/criteria_options.hpp"
#include "cli/on_every_host.hpp"

namespace gpudyno {
namespace {

struct HealthArguments {
  CriteriaOptions criteria;
  Outputs outputs;
};

Exit run_health(HealthArguments& arguments) {
  return on_every_host(arguments.outputs, arguments.criteria.parse(), {},
                       [](Cluster& cluster, const SaveProgress& /*save*/) {
                         return cluster.collect(read_health());
                       });
}

}  // namespace

void add_health_command(CommandLine& line) {
  const auto arguments = std::make_shared<HealthArguments>();
  const Command command =
      line.add("health", "Read the GPUs' error records, links and fabric, without loading them",
               [arguments] { return run_health(*arguments); });
  arguments->criteria.declare(command);
  arguments->outputs.declare(command);
  arguments->outputs.declare_monitoring(command);
  command.footer(
      "It opens no CUDA context, so it is safe beside a job.\n\n"
      "Example:\n  gpudyno health --expect cards=8 --brief --prometheus gpudyno.prom");
}

}  // namespace gpudyno
