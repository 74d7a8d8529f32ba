#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/offload/views.hpp"
#include "result/merge.hpp"
#include "result/saved.hpp"

namespace gpudyno {
namespace {

struct OffloadArguments {
  std::vector<std::string> files;
  offload::JobWords job;
  Outputs outputs;
};

Exit run_offload(OffloadArguments& arguments) {
  const offload::OffloadJob job = offload::parse_job(arguments.job);
  arguments.outputs.json_kind = {"an answer of offload's", [](std::string_view head) {
                                   return contains(head, R"("command":"offload")");
                                 }};
  arguments.outputs.prepare(arguments.files);
  const Result result = merge_results(read_results(arguments.files, is_about_operations));
  const offload::Answer answer = offload::answer(job, result);
  arguments.outputs.write(
      {.json = [&] { return answer_to_json(answer); },
       .terminal = [&](const Style& style) { return render_answer(answer, style); }});
  return answer.conclusive() ? Exit::fine : Exit::inconclusive;
}

}  // namespace

void add_offload_command(CommandLine& line) {
  const auto arguments = std::make_shared<OffloadArguments>();
  const Command command =
      line.add("offload", "Say from a saved result whether a job is worth sending to a GPU",
               [arguments] { return run_offload(*arguments); });
  command.option("--from", "RESULT", arguments->files,
                 "A file that --json saved. Several are merged");
  command.require("--from");
  offload::JobWords& job = arguments->job;
  command.option("--operations", "COUNT", job.operations, "Of one pass; a multiply and add is two");
  command.option("--type", "TYPE", job.type, "f32 (default), f64, tf32, f16, bf16 or i32");
  command.option("--up", "BYTES", job.up, "Sent to the GPU");
  command.option("--down", "BYTES", job.down, "Fetched from it");
  command.option("--touched", "BYTES", job.touched,
                 "Read and written in one pass (default: up + down)");
  command.option("--growth", "POWER", job.growth,
                 "Operations grow as this power of the bytes (default: 1)");
  command.option("--product", "N|MxNxK", job.product, "Instead of those amounts: a GEMM");
  command.option("--add", "BYTES", job.add,
                 "Instead of those amounts: c = a + b on arrays of this size");
  command.option("--reuse", "PASSES", job.reuse,
                 "How often it runs while the data stays there (default: 1)");
  command.option("--like", "product|fma", job.like,
                 "Whose rate its arithmetic reaches (default: the GEMM's)");
  command.option("--host-memory", "KIND", job.host_memory, "pinned (default), pageable or staged");
  command.option("--share", "SHARE", job.share, "Of the program's time on the CPU: 0.75 or 75%");
  command.option("--cpu-time", "TIME", job.cpu_time,
                 "What one pass takes on the CPU, if you measured it");
  command.option("--program-time", "TIME", job.program_time,
                 "With --cpu-time, in place of --share");
  command.option("--json", "FILE", arguments->outputs.json,
                 "Save the answer. - is standard output");
  command.footer(
      "Examples:\n"
      "  gpudyno --json box.json\n"
      "  gpudyno offload --from box.json --product 4096 --type f64 --share 0.75\n"
      "  gpudyno offload --from box.json --operations 5e9 --up 2GiB --down 64MiB --cpu-time 1.2s");
}

}  // namespace gpudyno
