#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <type_traits>

#include "core/format.hpp"
#include "core/option_values.hpp"
#include "core/version.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

/// Leaves out CLI11's lists of what each option excludes, which bury the help.
struct PlainHelp final : CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    if (option->get_type_size() == 0 || option->get_type_name().empty()) return "";
    return " " + option->get_type_name() + (option->get_expected_max() > 1 ? " ..." : "");
  }
};

template <typename T, typename Number>
constexpr bool takes = std::is_same_v<T, Number> || std::is_same_v<T, std::optional<Number>>;

/// CLI11 would read 010 as eight, and does not say what it wanted of a bad number.
void read_as_number(CLI::Option& option, const std::string& name, bool whole) {
  option.transform([name, whole](const std::string& text) {
    const std::optional<double> number = read_quantity(text);
    if (!number || (whole && (*number != std::floor(*number) || std::abs(*number) > 1e15))) {
      refuse_value(name, text, whole ? "a whole number" : "a finite number");
    }
    return whole ? formatted("{:.0f}", *number) : text;
  });
}

bool is_general(const std::string& word) {
  return word == "-h" || word == "--help" || word == "--version";
}

}  // namespace

void Command::flag(const std::string& name, bool& value, const std::string& help) const {
  app_->add_flag(name, value, help);
}

template <typename T>
void Command::option(const std::string& name, const std::string& placeholder, T& value,
                     const std::string& help) const {
  CLI::Option* added = app_->add_option(name, value, help)->type_name(placeholder);
  // Or `--device cpu memory` would take both words.
  if (name.starts_with('-')) added->allow_extra_args(false);
  if (takes<T, double> || takes<T, std::int64_t>)
    read_as_number(*added, name, takes<T, std::int64_t>);
}

using Text = const std::string&;
template void Command::option(Text, Text, std::string&, Text) const;
template void Command::option(Text, Text, double&, Text) const;
template void Command::option(Text, Text, std::int64_t&, Text) const;
template void Command::option(Text, Text, std::optional<std::string>&, Text) const;
template void Command::option(Text, Text, std::optional<double>&, Text) const;
template void Command::option(Text, Text, std::optional<std::int64_t>&, Text) const;
template void Command::option(Text, Text, std::vector<std::string>&, Text) const;

void Command::require(const std::string& name) const { app_->get_option(name)->required(); }

void Command::exclude(const std::string& name, const std::string& other) const {
  app_->get_option(name)->excludes(other);
}

void Command::footer(const std::string& text) const { app_->footer(text); }

CommandLine::CommandLine()
    : app_(std::make_unique<CLI::App>(
          "A dynamometer for GPUs: what your GPUs and CPU really deliver, checked.", "gpudyno")) {
  app_->formatter(std::make_shared<PlainHelp>());
  app_->get_formatter()->label("SUBCOMMAND", "COMMAND");
  app_->set_version_flag("--version", "gpudyno " + version());
  app_->require_subcommand(1);
  app_->footer(
      "With no command, gpudyno does 'run'. 'gpudyno help COMMAND' lists its options.\n\n"
      "Examples:\n"
      "  gpudyno --html report.html\n"
      "  gpudyno burn --for 10m\n"
      "  gpudyno tune --init saxpy.cu");
}

CommandLine::~CommandLine() = default;

Command CommandLine::add(const std::string& name, const std::string& summary,
                         std::function<Exit()> action) {
  CLI::App* command = app_->add_subcommand(name, summary);
  command->footer("");
  command->group("Commands");
  command->callback([this, action = std::move(action)] { exit_ = action(); });
  return Command(*command);
}

Exit CommandLine::run(std::vector<std::string> arguments) {
  if (!arguments.empty() && arguments.front() == "help") {
    arguments.erase(arguments.begin());
    if (arguments.empty() || arguments.front().starts_with('-') || arguments.front() == "help") {
      arguments = {"--help"};
    } else {
      arguments = {arguments.front(), "--help"};
    }
  }
  const std::string first = arguments.empty() ? "-" : arguments.front();
  if (!first.starts_with('-') || is_general(first)) return parse_and_run(arguments);

  arguments.insert(arguments.begin(), "run");
  try {
    return parse_and_run(arguments);
  } catch (const Error& error) {
    const auto late = std::ranges::find_first_of(arguments | std::views::drop(1), command_names());
    if (error.kind() != Error::Kind::input || late == arguments.end()) throw;
    throw Error(Error::Kind::input,
                formatted("{0}\nIf '{1}' is the command, write it first: 'gpudyno {1} ...'",
                          error.what(), *late));
  }
}

std::vector<std::string> CommandLine::command_names() const {
  std::vector<std::string> names;
  for (const CLI::App* command : app_->get_subcommands({})) names.push_back(command->get_name());
  return names;
}

Exit CommandLine::parse_and_run(std::vector<std::string> arguments) {
  const std::vector<std::string> names = command_names();
  const std::string name = arguments.front();
  const bool general = is_general(name);
  if (!general && std::ranges::count(names, name) == 0) {
    throw Error(Error::Kind::input,
                formatted("there is no command '{}'; the commands are {}. To measure a group, "
                          "write 'gpudyno run NAME'",
                          name, joined(names, ", ")));
  }
  try {
    std::ranges::reverse(arguments);
    app_->parse(arguments);
  } catch (const CLI::Success& request) {
    app_->exit(request);
  } catch (const CLI::ExtrasError&) {
    // CLI11's own message has the words backwards.
    throw Error(Error::Kind::input,
                formatted("{0} does not take '{1}'; 'gpudyno help {0}' has examples", name,
                          joined(app_->remaining(true), " ")));
  } catch (const CLI::ParseError& error) {
    throw Error(Error::Kind::input,
                formatted("{}; see 'gpudyno {}--help'", error.what(), general ? "" : name + " "));
  }
  return exit_;
}

std::vector<CommandHelp> CommandLine::describe() const {
  std::vector<CommandHelp> commands;
  for (const CLI::App* command : app_->get_subcommands({})) {
    commands.push_back(
        {command->get_name(), command->get_description(), {}, command->get_footer()});
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      CommandHelp::Option described{.help = option->get_description()};
      for (const std::string& name : option->get_snames()) described.names.push_back("-" + name);
      for (const std::string& name : option->get_lnames()) described.names.push_back("--" + name);
      described.placeholder =
          described.names.empty() ? option->get_name() : option->get_type_name();
      commands.back().options.push_back(described);
    }
  }
  return commands;
}

}  // namespace gpudyno
