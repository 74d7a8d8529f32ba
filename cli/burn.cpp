#include "runner/burn.hpp"

#include <cmath>

#include "cli/commands.hpp"
#include "cli/criteria_options.hpp"
#include "cli/on_every_host.hpp"
#include "core/format.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "report/burn_gauges.hpp"

namespace gpudyno {
namespace {

struct BurnArguments {
  BurnRequest request;
  std::string duration = "2m";
  std::optional<std::string> plant;
  CriteriaOptions criteria;
  Outputs outputs;
};

Plant parse_plant(const std::optional<std::string>& place) {
  if (!place) return Plant::nowhere;
  if (*place == "product") return Plant::product;
  if (*place == "memory") return Plant::memory;
  throw Error(Error::Kind::input, formatted("--plant takes product or memory, not '{}'", *place));
}

Exit run_burn(BurnArguments& arguments) {
  BurnRequest& request = arguments.request;
  request.seconds = parse_duration(arguments.duration);
  request.plant = parse_plant(arguments.plant);
  if (const double share = request.memory_share.value_or(0);
      std::isnan(share) || share < 0 || share > 1) {
    throw Error(Error::Kind::input, formatted("--memory takes a share from 0 to 1, not {}", share));
  }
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
  return on_every_host(arguments.outputs, arguments.criteria.parse(), [&](Cluster& cluster) {
    return cluster.measure("burn", request.devices, Cluster::Sharing::at_once, burn);
  });
}

}  // namespace

void add_burn_command(CommandLine& line) {
  const auto arguments = std::make_shared<BurnArguments>();
  const Command command =
      line.add("burn", "Load all devices at once, check every round, and watch their sensors",
               [arguments] { return run_burn(*arguments); });
  command.option("--device", "ID", arguments->request.devices,
                 "cpu, cuda:N, opencl:N or a UUID (default: the CPU and every card)");
  command.option("--for", "TIME", arguments->duration, "Such as 90s, 10m or 1.5h (default: 2m)");
  command.option("--memory", "SHARE", arguments->request.memory_share,
                 "Of the free memory to test (default: 0.95 on a card, 0.25 of the host's)");
  command.option("--plant", "PLACE", arguments->plant,
                 "Flip one bit of a 'product' or of 'memory', to see that it is caught");
  arguments->criteria.declare(command);
  arguments->outputs.declare(command);
  command.footer(
      "Ctrl-C ends it with a result.\n\nExample:\n  gpudyno burn --for 10m --html burn.html");
}

}  // namespace gpudyno
