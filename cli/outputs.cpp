#include "cli/outputs.hpp"

#include <array>
#include <exception>
#include <filesystem>
#include <set>

#include "cli/all_tools.hpp"
#include "core/format.hpp"
#include "core/output_file.hpp"
#include "gpudyno/error.hpp"
#include "machine/views/monitoring.hpp"
#include "result/json.hpp"
#include "view/csv.hpp"
#include "worker/launcher.hpp"
#include "worker/this_host.hpp"

namespace gpudyno {
namespace {

struct OutputOption {
  const char* option;
  const char* help;  ///< Null if only one command has it, and declares it.
  std::optional<std::string> Outputs::* name;
  Rendering Renderings::* render;
  FileKind Outputs::* holds;
};

constexpr std::array output_options{
    OutputOption{"--json", "Save the whole result. - is standard output, and {host} expands",
                 &Outputs::json, &Renderings::json, &Outputs::json_kind},
    OutputOption{"--csv", "Save a row for each measurement", &Outputs::csv, &Renderings::csv,
                 &Outputs::csv_kind},
    OutputOption{"--html", "Save a page with plots, which works offline", &Outputs::html,
                 &Renderings::html, &Outputs::html_kind},
    OutputOption{"--t4", nullptr, &Outputs::t4, &Renderings::t4, &Outputs::t4_kind},
    OutputOption{"--prometheus", nullptr, &Outputs::prometheus, &Renderings::prometheus,
                 &Outputs::prometheus_kind},
};

}  // namespace

const FileKind result_file{
    "a result", [](std::string_view head) {
      return head.starts_with('{') && !contains(head, R"("command":"compare")") &&
             !contains(head, R"("command":"offload")") &&
             (contains(head, R"("hosts":[)") || contains(head, R"("measurements":[)"));
    }};
const FileKind measurements_file{"a table of measurements", [](std::string_view head) {
                                   return head.starts_with("host,device,device_name,");
                                 }};
const FileKind t4_file{"a T4 file", [](std::string_view head) {
                         return contains(head, R"("schema_version":)") &&
                                contains(head, R"("results":[)");
                       }};

const FileKind metrics_file{"gpudyno's metrics",
                            [](std::string_view head) { return contains(head, "#TYPEgpudyno_"); }};

void name_for_task(std::string& name, const Launch& launch) {
  if (name == "-" || name.starts_with("/dev/std") || name == "/dev/null" || launch.tasks() < 2)
    return;
  const std::size_t at = name.rfind("{host}");
  if (at == std::string::npos) {
    throw Error(Error::Kind::input,
                formatted("every task would write '{}'; put {{host}} into its name", name));
  }
  if (launch.local_rank > 0) name.replace(at, 6, formatted("{{host}}.{}", launch.local_rank));
}

void expand_host(std::string& name) {
  const std::string token = "{host}";
  const std::string host = host_name();
  for (std::size_t at = name.find(token); at != std::string::npos;
       at = name.find(token, at + host.size())) {
    name.replace(at, token.size(), host);
  }
}

void Outputs::declare(const Command& command) {
  for (const OutputOption& kind : output_options) {
    if (kind.help != nullptr) command.option(kind.option, "FILE", this->*kind.name, kind.help);
  }
}

void Outputs::declare_monitoring(const Command& command) {
  command.flag("--brief", brief, "Print only one line of at most 80 characters");
  command.option("--prometheus", "FILE", prometheus, "Save metrics for a textfile collector");
}

void Outputs::prepare(const std::vector<std::string>& inputs) {
  std::set<std::filesystem::path> taken;
  for (const OutputOption& kind : output_options) {
    std::optional<std::string>& name = this->*kind.name;
    if (!name) continue;
    expand_host(*name);
    std::error_code no_such_path;
    const auto path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(*name), no_such_path);
    if (!no_such_path && !taken.insert(path).second) {
      throw Error(Error::Kind::input, formatted("two outputs would both go to '{}'", *name));
    }
    for (const std::string& input : inputs) {
      if (!std::filesystem::is_regular_file(input, no_such_path)) continue;
      if (std::filesystem::equivalent(input, *name, no_such_path)) {
        throw Error(Error::Kind::input,
                    formatted("{} would overwrite the input '{}'", kind.option, input));
      }
    }
    require_replaceable(*name, this->*kind.holds);
  }
}

Renderings renderings_of(const Result& result, const Outputs::View& view) {
  return {.json = [&](const WriteText& write) { write_result_json(result, write); },
          .csv = [&](const WriteText& write) { write_csv(result, write); },
          .html = [&] { return render_html(result); },
          .prometheus = [&] { return render_prometheus(result); },
          .terminal = [&result, view](const Style& style) { return view(result, style); }};
}

void Outputs::write(const Result& result, const View& view) const {
  const View one_line = [](const Result& judged, const Style&) { return render_brief(judged); };
  write(renderings_of(result, brief ? one_line : view));
}

void Outputs::write(const Renderings& renderings) const {
  // A file that fails costs neither the other files nor the view.
  std::exception_ptr failure;
  bool standard_output_taken = false;
  for (const OutputOption& kind : output_options) {
    const std::optional<std::string>& name = this->*kind.name;
    if (!name) continue;
    standard_output_taken = standard_output_taken || is_standard_output(*name);
    try {
      pour_whole_file(*name, (renderings.*kind.render).pour);
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }
  if (standard_output_taken) {
    std::fputs(renderings.terminal(Style::of(stderr)).c_str(), stderr);
  } else {
    write_whole_file("-", renderings.terminal(Style::of(stdout)));
  }
  if (failure) std::rethrow_exception(failure);
}

bool is_standard_output(const std::string& name) { return name == "-" || name == "/dev/stdout"; }

void say(const std::string& line) {
  std::fputs(("gpudyno: " + printable(line) + "\n").c_str(), stderr);
}

Exit exit_for(Verdict verdict) {
  if (verdict == Verdict::pass) return Exit::fine;
  return verdict == Verdict::fail ? Exit::failed : Exit::inconclusive;
}

}  // namespace gpudyno
