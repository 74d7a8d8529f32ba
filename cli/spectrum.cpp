#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/recording_console.hpp"
#include "cli/spectrum_arguments.hpp"
#include "core/output_file.hpp"
#include "core/units.hpp"
#include "spectrum/views/page.hpp"
#include "spectrum/views/summary.hpp"

namespace gpudyno {
namespace {

Exit run_spectrum(const spectrum::Request& request) {
  RecordingConsole console(
      {request.spectra, request.signals, request.spikes, request.pulses, request.page});
  const auto warn = [&](const std::string& message) { console.warn(message); };
  const auto show = [&](std::uint64_t done, std::optional<std::uint64_t> total) {
    const auto samples = static_cast<double>(done);
    console.show(total ? std::optional(samples / static_cast<double>(*total)) : std::nullopt,
                 format_si(samples, "samples"));
  };
  const spectrum::Analysis outcome = spectrum::analyse(request, {warn, show, say});
  if (!request.page.empty())
    write_whole_file(request.page, spectrum::render_page(outcome, console.warnings()));
  console.print(spectrum::render_summary(outcome, console.style()));
  return Exit::fine;
}

}  // namespace

void add_spectrum_command(CommandLine& line) {
  const auto arguments = std::make_shared<SpectrumArguments>();
  const Command command =
      line.add("spectrum", "Compute a recording's power spectra and find the signals in them",
               [arguments] { return run_spectrum(arguments->request()); });
  arguments->declare(command);
  command.footer(
      "Examples:\n"
      "  gpudyno spectrum capture.sigmf-meta --window hann --html capture.html\n"
      "  gpudyno spectrum capture.cs16 --rate 10M --length 4096 --db --spectra capture.npy\n"
      "  gpudyno spectrum capture.wav --length 65536 --chirp-range 5 --signals signals.csv\n"
      "  gpudyno spectrum capture.wav --length 256 --pulses pulses.csv\n"
      "  gpudyno spectrum scan.0000.raw --length 1048576,8 --integrate 51,128 --spectra "
      "{length}.fil\n"
      "  rtl_sdr -f 1090M -s 2M - | gpudyno spectrum - --format cu8 --rate 2M --spikes -");
}

}  // namespace gpudyno
