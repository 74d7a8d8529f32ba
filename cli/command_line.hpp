// The little of CLI11 that the commands need, so that only one file has to compile it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace gpudyno {

enum class Exit : std::uint8_t {
  fine = 0,
  failed = 1,
  bad_input = 2,
  inconclusive = 3,
  interrupted = 130,
};

/// Binds a command's arguments to variables, which must outlive the CommandLine.
class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  void flag(const std::string& name, bool& value, const std::string& help) const;

  /// A name without dashes is positional. T is std::string, double or std::int64_t, a std::optional
  /// of one, or a std::vector<std::string>, to which each use of the option adds.
  template <typename T>
  void option(const std::string& name, const std::string& placeholder, T& value,
              const std::string& help) const;

  void require(const std::string& name) const;
  void exclude(const std::string& name, const std::string& other) const;
  /// Shown below the options: examples, and lists of names.
  void footer(const std::string& text) const;

 private:
  CLI::App* app_;
};

/// What --help says of a command, for the man page and the shell's completion.
struct CommandHelp {
  struct Option {
    std::vector<std::string> names;  ///< With their dashes. A positional argument has none.
    std::string placeholder;         ///< Empty for a flag.
    std::string help;
  };

  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string footer;
};

class CommandLine {
 public:
  CommandLine();
  ~CommandLine();
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  Command add(const std::string& name, const std::string& summary, std::function<Exit()> action);

  /// Runs the command that the arguments name; with none named, "run". "help" is --help. Bad usage
  /// throws an input Error.
  Exit run(std::vector<std::string> arguments);

  [[nodiscard]] std::vector<CommandHelp> describe() const;

 private:
  [[nodiscard]] std::vector<std::string> command_names() const;
  /// The first argument is a command's name, or asks for help or the version.
  Exit parse_and_run(std::vector<std::string> arguments);

  std::unique_ptr<CLI::App> app_;
  Exit exit_ = Exit::fine;
};

}  // namespace gpudyno
