#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/spectrum_arguments.hpp"
#include "core/format.hpp"
#include "core/interrupt.hpp"
#include "core/output_file.hpp"
#include "core/units.hpp"
#include "spectrum/views/page.hpp"
#include "spectrum/views/summary.hpp"
#include "view/progress.hpp"

namespace gpudyno {
namespace {

Exit run_spectrum(const spectrum::Request& request) {
  const std::array outputs{request.spectra, request.signals, request.spikes, request.pulses,
                           request.page};
  const bool standard_output_taken = std::ranges::any_of(outputs, is_standard_output);
  // A context takes longer to start with each hardware queue, and we use three streams, not eight.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "3", 0);
  catch_interrupts();
  // As errors, these let unfinished files be removed. With none, `| head` may end us quietly.
  std::signal(SIGXFSZ, SIG_IGN);
  if (standard_output_taken && std::ranges::count(outputs, "") < std::ssize(outputs) - 1)
    std::signal(SIGPIPE, SIG_IGN);

  Progress progress;
  std::vector<std::string> warnings;
  const auto warn = [&](const std::string& message) {
    progress.clear();
    say("warning: " + message);
    warnings.push_back(message);
  };
  const bool terminal_free = !standard_output_taken || isatty(STDOUT_FILENO) == 0;
  const auto show = [&](std::uint64_t done, std::optional<std::uint64_t> total) {
    if (!terminal_free) return;
    const auto samples = static_cast<double>(done);
    progress.show(total ? std::optional(samples / static_cast<double>(*total)) : std::nullopt,
                  format_si(samples, "samples"));
  };
  const spectrum::Analysis outcome = spectrum::analyse(request, {warn, show, say});
  progress.clear();

  if (!request.page.empty())
    write_whole_file(request.page, spectrum::render_page(outcome, warnings));
  if (standard_output_taken) {
    std::fputs(spectrum::render_summary(outcome, Style::of(stderr)).c_str(), stderr);
  } else {
    write_whole_file("-", spectrum::render_summary(outcome, Style::of(stdout)));
  }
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
      "  rtl_sdr -f 1090M -s 2M - | gpudyno spectrum - --format cu8 --rate 2M --spikes -");
}

}  // namespace gpudyno
