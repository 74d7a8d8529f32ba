#include "core/format.hpp"
#include "packaging/describe.hpp"

namespace gpudyno {

std::string bash_completion(const std::vector<CommandHelp>& commands, const Catalog& catalog) {
  std::vector<std::string> benchmarks;
  for (const Group& group : catalog) {
    benchmarks.push_back(group.name);
    benchmarks.insert(benchmarks.end(), group.headlines.begin(), group.headlines.end());
    benchmarks.insert(benchmarks.end(), group.extras.begin(), group.extras.end());
  }
  std::vector<std::string> names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> flags{"--help"};
    std::vector<std::string> valued;
    for (const CommandHelp::Option& option : command.options) {
      std::vector<std::string>& list = option.placeholder.empty() ? flags : valued;
      list.insert(list.end(), option.names.begin(), option.names.end());
    }
    cases += formatted("    {}) flags='{}' valued='{}' ;;\n", command.name, joined(flags, " "),
                       joined(valued, " "));
  }
  return formatted(R"sh(# shellcheck shell=bash
# Bash completion for gpudyno. Where it offers nothing, Bash offers files.
_gpudyno() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} last=${{COMP_WORDS[COMP_CWORD - 1]}}
  local command=${{COMP_WORDS[1]}} flags='' valued='' offers=''
  [[ $command == -* ]] && command=run
  case $command in
{}  esac
  if [[ $word == -* ]]; then
    offers="$flags $valued"
  elif ((COMP_CWORD == 1)); then
    offers='{}'
  elif [[ $last == --device ]]; then
    offers='cpu cuda:0 opencl:0'
  elif [[ $command == run && " $valued " != *" $last "* ]]; then
    offers='{}'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}}
complete -o default -F _gpudyno gpudyno
)sh",
                   cases, joined(names, " "), joined(benchmarks, " "));
}

}  // namespace gpudyno
