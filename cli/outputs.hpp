#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "core/file_kind.hpp"
#include "core/output_file.hpp"
#include "result/result.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {

/// Makes a file's text: by returning it, or, where it may be large, by writing it in pieces.
struct Rendering {
  std::function<void(const WriteText&)> pour;

  Rendering() = default;
  Rendering(std::invocable<const WriteText&> auto in_pieces) : pour(std::move(in_pieces)) {}
  Rendering(const std::invocable<> auto& whole)
      : pour([whole](const WriteText& write) { write(whole()); }) {}
};

/// One thing in each form. Only those that are asked for are made.
struct Renderings {
  Rendering json;
  Rendering csv;
  Rendering html;
  Rendering t4;
  Rendering prometheus;
  std::function<std::string(const Style&)> terminal;
};

extern const FileKind result_file;
extern const FileKind measurements_file;
extern const FileKind t4_file;
extern const FileKind metrics_file;

/// Where a Result goes besides the terminal.
struct Outputs {
  std::optional<std::string> json;
  std::optional<std::string> csv;
  std::optional<std::string> html;
  std::optional<std::string> t4;  ///< Only `tune` declares it.
  std::optional<std::string> prometheus;
  bool brief = false;
  /// What each may replace.
  FileKind json_kind = result_file;
  FileKind csv_kind = measurements_file;
  FileKind html_kind = page_file;
  FileKind t4_kind = t4_file;
  FileKind prometheus_kind = metrics_file;

  void declare(const Command& command);
  /// --brief and --prometheus, for the commands that judge hosts.
  void declare_monitoring(const Command& command);

  /// Expands {host}, and refuses what could not be written, or would destroy one of the `inputs` or
  /// a file of another kind. Call it before the work.
  void prepare(const std::vector<std::string>& inputs = {});

  using View = std::function<std::string(const Result&, const Style&)>;
  /// Writes the files and prints the view: on standard error, if a file takes standard output.
  void write(const Result& result, const View& view) const;
  void write(const Renderings& renderings) const;
};

/// The Result must outlive them.
Renderings renderings_of(const Result& result, const Outputs::View& view);

struct Launch;

/// For a file that each of a launcher's tasks writes: makes {host} differ between those of a host.
/// Throws an input Error if the name has none.
void name_for_task(std::string& name, const Launch& launch);

/// Replaces each {host} in a file's name.
void expand_host(std::string& name);

bool is_standard_output(const std::string& name);

/// One line on standard error, under the program's name.
void say(const std::string& line);

Exit exit_for(Verdict verdict);

}  // namespace gpudyno
