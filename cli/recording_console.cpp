#include "cli/recording_console.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "cli/outputs.hpp"
#include "core/interrupt.hpp"
#include "core/output_file.hpp"

namespace gpudyno {

RecordingConsole::RecordingConsole(const std::vector<std::string>& outputs)
    : standard_output_taken_(std::ranges::any_of(outputs, is_standard_output)),
      terminal_free_(!standard_output_taken_ || isatty(STDOUT_FILENO) == 0) {
  // A context takes longer to start with each hardware queue, and three keep the link busy.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "3", 0);
  catch_interrupts();
  // As errors, these let unfinished files be removed. With none, `| head` may end us quietly.
  std::signal(SIGXFSZ, SIG_IGN);
  if (standard_output_taken_ && std::ranges::count(outputs, "") < std::ssize(outputs) - 1)
    std::signal(SIGPIPE, SIG_IGN);
}

void RecordingConsole::warn(const std::string& message) {
  progress_.clear();
  say("warning: " + message);
  warnings_.push_back(message);
}

void RecordingConsole::show(std::optional<double> share, std::string_view label) {
  if (terminal_free_) progress_.show(share, label);
}

void RecordingConsole::print(const std::string& summary) {
  progress_.clear();
  if (standard_output_taken_) {
    std::fputs(summary.c_str(), stderr);
  } else {
    write_whole_file("-", summary);
  }
}

}  // namespace gpudyno
