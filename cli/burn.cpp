#include "machine/burn/burn.hpp"

#include "cli/commands.hpp"
#include "cli/criteria_options.hpp"
#include "cli/on_every_host.hpp"
#include "core/option_values.hpp"
#include "machine/burn/gauges.hpp"

namespace gpudyno {
namespace {

struct BurnArguments {
  BurnRequest request;
  std::string duration = "2m";
  std::optional<std::string> memory;
  std::optional<std::string> plant;
  CriteriaOptions criteria;
  Outputs outputs;
};

Plant parse_plant(const std::optional<std::string>& place) {
  if (!place) return Plant::nowhere;
  const std::string chosen = parse_choice("--plant", *place, {"product", "memory", "sm"});
  if (chosen == "sm") return Plant::sm;
  return chosen == "product" ? Plant::gemm : Plant::memory;
}

Exit run_burn(BurnArguments& arguments) {
  BurnRequest& request = arguments.request;
  request.seconds = parse_seconds("--for", arguments.duration);
  request.plant = parse_plant(arguments.plant);
  if (arguments.memory) request.memory_share = parse_share("--memory", *arguments.memory);
  const auto burn = [&](const std::vector<std::string>& devices) {
    BurnRequest own = request;
    own.devices = devices;
    BurnGauges gauges(request.seconds);
    gauges.show(0, {});
    Result result = burn_machine(own, [&](double seconds, const std::vector<Timeline>& latest) {
      gauges.show(seconds, latest);
    });
    gauges.clear();
    return result;
  };
  // The last seconds before a host dies are those that people want to read.
  constexpr std::chrono::seconds saving_period(2);
  return on_every_host(arguments.outputs, arguments.criteria.parse(), saving_period,
                       [&](Cluster& cluster, const SaveProgress& save) {
                         request.save = save;
                         return cluster.measure("burn", request.devices, Cluster::Sharing::at_once,
                                                burn);
                       });
}

}  // namespace

void add_burn_command(CommandLine& line) {
  const auto arguments = std::make_shared<BurnArguments>();
  const Command command =
      line.add("burn", "Load all devices at once, check every round, and watch their sensors",
               [arguments] { return run_burn(*arguments); });
  command.option("--device", "ID", arguments->request.devices,
                 "cpu, cuda:N, opencl:N or a UUID (default: the CPU and every GPU)");
  command.option("--for", "TIME", arguments->duration, "Such as 90s, 10m or 1.5h (default: 2m)");
  command.option("--memory", "SHARE", arguments->memory,
                 "Of the free memory to test (default: 95% on a GPU, 25% of the host's)");
  command.option("--plant", "PLACE", arguments->plant,
                 "Flip one bit of a 'product', of 'memory' or in one 'sm', to see it caught");
  arguments->criteria.declare(command);
  arguments->outputs.declare(command);
  arguments->outputs.declare_monitoring(command);
  command.footer(
      "Ctrl-C ends it with a result.\n\nExample:\n  gpudyno burn --for 10m --html burn.html");
}

}  // namespace gpudyno
