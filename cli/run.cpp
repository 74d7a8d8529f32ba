#include "machine/run/run.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/criteria_options.hpp"
#include "cli/on_every_host.hpp"
#include "core/text.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/gemm/size.hpp"
#include "machine/run/selection.hpp"
#include "view/progress.hpp"

namespace gpudyno {
namespace {

struct RunArguments {
  RunRequest request;
  CriteriaOptions criteria;
  std::vector<std::string> sizes;
  Outputs outputs;
};

/// With no group named, --size means gemm.
void add_sizes(RunRequest& request, const std::vector<std::string>& sizes) {
  if (sizes.empty()) return;
  for (const std::string& text : sizes) {
    const Params size = gemm::Shape::parse("--size", text).params();
    if (std::ranges::count(request.sizes, size) == 0) request.sizes.push_back(size);
  }
  if (request.names.empty() && !request.full) request.names = {"gemm"};
  const auto is_gemm = [](const std::string& name) { return name.starts_with("gemm"); };
  if (!request.names.empty() && std::ranges::none_of(request.names, is_gemm)) {
    throw Error(Error::Kind::input,
                "--size is for the group gemm, which is not named; add gemm to the names");
  }
}

Exit run_benchmarks(const Catalog& catalog, RunArguments& arguments) {
  for (std::string& name : arguments.request.names) name = lower_case(name);
  add_sizes(arguments.request, arguments.sizes);
  constexpr std::chrono::seconds saving_period(5);
  return on_every_host(arguments.outputs, arguments.criteria.parse(), saving_period,
                       [&](Cluster& cluster, const SaveProgress& save) {
                         arguments.request.save = save;
                         Progress progress;
                         return measure_hosts(cluster, catalog, arguments.request,
                                              [&](double share, const std::string& label) {
                                                progress.show(share, label);
                                              });
                       });
}

}  // namespace

void add_run_command(CommandLine& line, const Catalog& catalog) {
  const auto arguments = std::make_shared<RunArguments>();
  const Command command =
      line.add("run", "Measure the CPU and the GPUs, and show each figure against its limit",
               [&catalog, arguments] { return run_benchmarks(catalog, *arguments); });
  RunRequest& request = arguments->request;
  command.option("NAME", "", request.names,
                 "Groups or benchmarks to run in full (default: the headlines)");
  command.option("--device", "ID", request.devices,
                 "cpu, cuda:N, opencl:N or a UUID (default: the CPU and every GPU)");
  command.option("--size", "N|MxNxK", arguments->sizes,
                 "For gemm: N x N matrices, or an M x K one times a K x N one (default: a series)");
  command.flag("--quick", request.quick, "Take a few seconds, with wider intervals");
  command.flag("--full", request.full, "Run every benchmark in full");
  command.exclude("--quick", "--full");
  arguments->criteria.declare(command);
  arguments->outputs.declare(command);
  arguments->outputs.declare_monitoring(command);
  command.footer("Groups and their benchmarks:\n" + describe_catalog(catalog) +
                 "\nExamples:\n"
                 "  gpudyno\n"
                 "  gpudyno run memory transfer.upload --device cuda:0 --json result.json\n"
                 "  gpudyno run --size 4096 --device cuda:0");
}

}  // namespace gpudyno
