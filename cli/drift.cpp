#include <algorithm>
#include <cctype>
#include <cmath>

#include "cli/commands.hpp"
#include "cli/recording_arguments.hpp"
#include "cli/recording_console.hpp"
#include "core/format.hpp"
#include "core/option_values.hpp"
#include "core/output_file.hpp"
#include "spectrum/views/drift_views.hpp"

namespace gpudyno {
namespace {

struct DriftArguments {
  void declare(const Command& command) {
    command.option("FILE", "", plain.files,
                   "Filterbanks (.fil, .h5), GUPPI RAW, or any recording of samples");
    command.require("FILE");
    command.option("--max-drift", "HZ_PER_S", max_drift,
                   "The fastest drift, up or down (default: 4)");
    command.option("--min-drift", "HZ_PER_S", min_drift,
                   "Leave out signals that drift more slowly");
    command.option(
        "--snr", "X", plain.snr,
        "A signal's least, in standard deviations (default: 10, more if noise would pass that)");
    command.option("--length", "N", length, "Samples in a transform (default: bins of about 3 Hz)");
    command.option("--device", "ID", plain.device, "cpu, cuda:N or a UUID (default: the fastest)");
    recording.declare(command);
    command.flag("--swap-iq", plain.scan.swap_iq, "Q comes before I");
    command.option("--cadence", "LETTERS", cadence,
                   "One for each scan, with A for the target: ABACAD");
    command.option("--inject", "COUNT", injections,
                   "Plant so many tones, and report the share recovered");
    command.option("--signals", "FILE", signals,
                   "Save one line for each signal as CSV, or as .tsv or .jsonl");
    command.option("--events", "FILE", events,
                   "Save the signals that are in every A scan and no other");
    command.option("--dat", "FILE", dat,
                   "Save each scan's signals as turboSETI does. {name} expands");
    command.option("--html", "FILE", html, "Save a page with the strongest signals' waterfalls");
  }

  [[nodiscard]] std::string letters() const {
    std::string text = cadence.value_or("");
    for (char& letter : text)
      letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    const bool sound =
        !text.empty() && std::ranges::all_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
    if (cadence && !sound)
      refuse_value("--cadence", *cadence, "a letter for each scan, such as ABACAD");
    if (events && !cadence)
      throw Error(Error::Kind::input, "--events needs --cadence, such as ABACAD");
    return text;
  }

  [[nodiscard]] spectrum::SurveyRequest request() const {
    spectrum::SurveyRequest made = plain;
    made.scan.source = recording.choice();
    made.scan.max_drift = drift_from("--max-drift", max_drift);
    made.min_drift = drift_from("--min-drift", min_drift);
    if (made.scan.max_drift < 0)
      refuse_value("--max-drift", max_drift, "0 or more, as it counts both ways");
    if (made.min_drift < 0 || made.min_drift > made.scan.max_drift)
      refuse_value("--min-drift", min_drift, "0 up to --max-drift, as it counts both ways");
    if (made.snr && (std::isnan(*made.snr) || *made.snr < 4 || *made.snr >= 1e30))
      refuse_value("--snr", formatted("{}", *made.snr),
                   "4 or more, since every path of noise comes near that");
    if (length) made.scan.length = count_from("--length", *length, 1);
    if (injections) made.injections = count_from("--inject", *injections, 1);
    if (made.injections > spectrum::max_injections)
      refuse_value("--inject", std::to_string(made.injections),
                   formatted("up to {}", spectrum::max_injections));
    made.cadence = letters();
    made.signals = output_name("--signals", signals);
    made.events = output_name("--events", events);
    made.dat = output_name("--dat", dat);
    made.page = output_name("--html", html);
    return made;
  }

  spectrum::SurveyRequest plain;  // What needs no interpreting.
  RecordingArguments recording;
  std::string max_drift = "4";
  std::string min_drift = "0";
  std::optional<std::int64_t> length;
  std::optional<std::int64_t> injections;
  std::optional<std::string> cadence;
  std::optional<std::string> signals;
  std::optional<std::string> events;
  std::optional<std::string> dat;
  std::optional<std::string> html;
};

Exit run_drift(const spectrum::SurveyRequest& request) {
  RecordingConsole console({request.signals, request.events, request.dat, request.page});
  const spectrum::Survey survey = spectrum::run_survey(
      request, {[&](const std::string& message) { console.warn(message); },
                [&](double share, const std::string& label) { console.show(share, label); }});
  if (!request.page.empty())
    write_whole_file(request.page, spectrum::render_page(survey, console.warnings()));
  console.print(spectrum::render_summary(survey, console.style()));
  return Exit::fine;
}

}  // namespace

void add_drift_command(CommandLine& line) {
  const auto arguments = std::make_shared<DriftArguments>();
  const Command command =
      line.add("drift", "Find narrow signals that drift, in telescope data or any recording",
               [arguments] { return run_drift(arguments->request()); });
  arguments->declare(command);
  command.footer(
      "Examples:\n"
      "  gpudyno drift voyager.h5 --signals voyager.csv --html voyager.html\n"
      "  gpudyno drift scan.0000.raw --max-drift 10 --dat scan.dat\n"
      "  gpudyno drift scan_*.fil --cadence ABACAD --events events.csv\n"
      "  gpudyno drift scan.fil --inject 400");
}

}  // namespace gpudyno
