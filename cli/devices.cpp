#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "machine/run/run.hpp"
#include "machine/views/spec_sheet.hpp"

namespace gpudyno {

void add_devices_command(CommandLine& line) {
  const auto outputs = std::make_shared<Outputs>();
  const Command command =
      line.add("devices", "Show each device's spec sheet and rated peaks", [outputs] {
        outputs->prepare();
        Supervisor supervisor;
        outputs->write(describe_machine("devices", list_devices(through(supervisor))),
                       render_spec_sheet);
        return Exit::fine;
      });
  command.option("--json", "FILE", outputs->json, "Save the sheets. - is standard output");
  command.footer("Example:\n  gpudyno devices --json -");
}

}  // namespace gpudyno
