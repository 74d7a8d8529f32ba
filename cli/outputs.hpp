#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "report/terminal_text.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// Where a Result goes besides the terminal.
struct Outputs {
  std::optional<std::string> json;
  std::optional<std::string> csv;

  void declare(const Command& command);

  /// Expands {host}, and refuses what could not be written. Call it before the work.
  void prepare();

  using View = std::function<std::string(const Result&, const Style&)>;
  /// Writes the files and prints the view: on standard error, if a file takes standard output.
  void write(const Result& result, const View& view) const;
};

/// Replaces each {host} in a file's name.
void expand_host(std::string& name);

Exit exit_for(Verdict verdict);

}  // namespace gpudyno
