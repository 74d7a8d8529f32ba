#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "core/format.hpp"
#include "core/output_file.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/placement/binding_text.hpp"
#include "result/saved.hpp"
#include "worker/inventory.hpp"
#include "worker/this_host.hpp"

namespace gpudyno {
namespace {

struct PlaceArguments {
  std::vector<std::string> devices;
  std::optional<std::string> from;
  std::optional<std::string> json;
  std::vector<std::string> command;
  bool has_command = false;
};

std::vector<Spec> gpus_to_place(const std::vector<std::string>& wanted) {
  Supervisor supervisor;
  const Inventory inventory = choose_devices(through(supervisor), wanted);
  if (!wanted.empty()) return inventory.devices;
  std::vector<Spec> gpus = distinct_gpus(inventory.devices);
  // The graphics inside a processor are not what a job beside NVIDIA GPUs wants.
  if (std::ranges::any_of(gpus, &Spec::is_cuda)) std::erase_if(gpus, std::mem_fn(&Spec::is_opencl));
  if (!gpus.empty()) return gpus;
  std::string message = "there is no GPU to place a program near.";
  for (const Problem& problem : inventory.problems) message += " " + problem.message;
  throw Error(Error::Kind::unavailable,
              message + " With --device cpu, ranks get distinct cores all the same.");
}

std::string render_bindings(const std::vector<Binding>& bindings, const Launch& launch,
                            const Style& style) {
  std::string text;
  if (launch.launcher != Launch::Launcher::none) {
    text = formatted("Local rank {} under {}\n", launch.local_rank, launch.launcher_name());
  }
  for (const Binding& binding : bindings) {
    text += style.paint(describe_binding(binding), Tone::strong) + "\n" +
            style.wrap(binding.preference.reason, 2) + "  " + numactl_command(binding) + "\n";
  }
  if (launch.launcher != Launch::Launcher::none) return text;
  return text + formatted("\nA rank for each GPU:\n  {}\n  {}\n", mpirun_command(bindings),
                          srun_command(bindings));
}

/// The command takes this process over, so its signals and its exit status are simply ours.
[[noreturn]] void become(std::vector<std::string> command, const Binding& binding,
                         const Launch& launch) {
  // A program under torchrun picks its GPU by LOCAL_RANK, and must go on seeing them all.
  if (binding.gpu.is_cuda() && launch.launcher != Launch::Launcher::torchrun) {
    setenv("CUDA_VISIBLE_DEVICES", binding.gpu.uuid.c_str(), 1);
  }
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  const int cause = errno;
  say(formatted("cannot run '{}': {}", command[0], system_message(cause)));
  std::exit(cause == ENOENT ? 127 : 126);  // As shells do.
}

Exit place(PlaceArguments& arguments) {
  if (arguments.has_command && arguments.command.empty())
    throw Error(Error::Kind::input,
                "no command follows --; write one, or leave -- out to see the cores");
  if (arguments.has_command && is_standard_output(arguments.json.value_or(""))) {
    throw Error(Error::Kind::input, "standard output is the command's; give --json a file");
  }
  std::vector<Result> saved;
  if (arguments.from) {
    expand_host(*arguments.from);
    saved = read_results({*arguments.from}, is_about_operations);
  }
  const Launch launch = read_launch();
  const bool launched = launch.launcher != Launch::Launcher::none;
  if (arguments.json) {
    name_for_task(*arguments.json, launch);
    expand_host(*arguments.json);
    std::error_code missing;
    if (arguments.from && std::filesystem::equivalent(*arguments.from, *arguments.json, missing)) {
      throw Error(Error::Kind::input, formatted("--json would overwrite '{}'", *arguments.from));
    }
  }
  const std::vector<Spec> gpus = gpus_to_place(arguments.devices);
  const Topology topology(Topology::Pci::read);
  const Result* result = saved.empty() ? nullptr : saved.data();
  const std::vector<Binding> bindings =
      launched || arguments.has_command
          ? std::vector{binding_for(launch, topology, gpus, host_name(), result)}
          : bind_ranks(topology, gpus, static_cast<int>(gpus.size()), host_name(), result);

  const std::size_t allowed = topology.allowed_threads().size();
  if (launched && std::cmp_less(allowed, topology.threads())) {
    say(formatted(
        "warning: this rank is bound to {} of {} hardware threads already; '{}' frees the rest",
        allowed, topology.threads(), launch.unbinding_option()));
  } else if (launched && !launch.local_ranks && !launch.ranks) {
    say("warning: the launcher does not say how many ranks there are, so some may share cores");
  } else if (bindings.front().shared) {
    say("warning: there are more ranks than cores, so some share one");
  }
  if (arguments.json) {
    require_replaceable(*arguments.json, {"a placement", [](std::string_view head) {
                                            return contains(head, R"("memory_nodes":)");
                                          }});
    write_whole_file(*arguments.json, bindings_to_json(bindings, launch, host_name()));
  }
  if (!arguments.has_command) {
    if (!is_standard_output(arguments.json.value_or("")))
      write_whole_file("-", render_bindings(bindings, launch, Style::of(stdout)));
    return Exit::fine;
  }
  if (!apply_binding(topology, bindings.front())) say("warning: the system refuses to bind memory");
  say(describe_binding(bindings.front()) + ". " + bindings.front().preference.reason);
  become(arguments.command, bindings.front(), launch);
}

}  // namespace

void add_place_command(CommandLine& line, std::vector<std::string>& words) {
  const auto arguments = std::make_shared<PlaceArguments>();
  // The parser must not see the command: it would take "[a,b]" for a list.
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end() && words.front() == "place") {
    arguments->has_command = true;
    arguments->command.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  const Command command =
      line.add("place", "Show the cores that feed each GPU best, or run a command on them",
               [arguments] { return place(*arguments); });
  command.option("--device", "ID", arguments->devices,
                 "cuda:N, opencl:N, a UUID or cpu (default: the GPUs, by local rank)");
  command.option("--from", "RESULT", arguments->from,
                 "What 'gpudyno run cores --json' saved (default: go by the topology)");
  command.option("--json", "FILE", arguments->json, "Save the placement. - is standard output");
  command.footer(
      "After --, a command is run bound to the cores and their memory.\n\n"
      "Examples:\n"
      "  gpudyno place --device cuda:1 -- python train.py\n"
      "  mpirun -np 8 --bind-to none gpudyno place --from cores.json -- ./solver");
}

}  // namespace gpudyno
