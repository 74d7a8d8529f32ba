#include "tune/compile/sources.hpp"

#include <algorithm>
#include <sstream>

#include "core/format.hpp"
#include "gpudyno/error.hpp"
#include "tune/compile/signature.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/files.hpp"

namespace gpudyno::tune {
namespace {

namespace fs = std::filesystem;

/// The value of `flag`, if it is one of these options.
std::optional<std::string> value_of(std::string_view flag,
                                    std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (!flag.starts_with(name)) continue;
    const std::string_view rest = flag.substr(name.size());
    return std::string(trimmed(rest.substr(rest.starts_with('=') ? 1 : 0)));
  }
  return std::nullopt;
}

/// One entry may hold several options, and a space may stand before an option's value.
void add_flags(Sources& sources, const std::string& entry, const fs::path& folder) {
  for (std::size_t start = 0, end = 0; start < entry.size(); start = end + 1) {
    end = std::min(entry.size(), entry.find(" -", start));
    const std::string_view flag = trimmed(std::string_view(entry).substr(start, end - start));
    if (const auto included = value_of(flag, {"-I", "--include-path"})) {
      sources.include_folders.push_back(fs::absolute(folder / *included));
    } else if (const auto macro = value_of(flag, {"-D"})) {
      sources.flags.push_back("-D" + *macro);
    } else if (!flag.empty()) {
      sources.flags.emplace_back(flag);
    }
  }
}

void follow_includes(Sources& sources, std::string_view line, const fs::path& folder);

void scan_source(Sources& sources, const fs::path& path, const std::string& text) {
  sources.files[path] = digest_of(text);
  const std::string code = without_comments(text);
  sources.code += code + '\n';
  sources.pastes_tokens = sources.pastes_tokens || code.find("##") != std::string::npos;
  for (const std::string_view word : words_of(code)) {
    sources.words.emplace(word);
    if (word != "template") continue;
    const std::string_view rest = std::string_view(code).substr(word.data() - code.data(), 1024);
    for (const auto inner : words_of(rest.substr(0, rest.find('>')))) {
      sources.template_parameters.emplace(inner);
    }
  }
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);) {
    if (trimmed(line).starts_with('#')) follow_includes(sources, line, path.parent_path());
  }
}

/// Any file that a directive names counts, even under a false #if: an include may be computed.
void follow_includes(Sources& sources, std::string_view line, const fs::path& folder) {
  const std::size_t open = line.find_first_of("\"<");
  if (open == std::string_view::npos) return;
  const std::string_view name =
      line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
  std::vector<fs::path> folders = sources.include_folders;
  folders.push_back(folder);
  for (const fs::path& searched : folders) {
    std::error_code missing;
    const fs::path path = fs::canonical(searched / name, missing);
    if (missing || !fs::is_regular_file(path) || sources.files.contains(path)) continue;
    scan_source(sources, path, read_file(path, largest_source));
  }
}

void require_mention(const Sources& sources, const std::string& name, const std::string& origin) {
  const std::string_view plain = std::string_view(name).substr(0, name.find_first_of("<("));
  const std::vector<std::string_view> words = words_of(plain);
  if (!words.empty() && sources.may_use(words.back())) return;
  std::vector<std::string> kernels;
  for (const Declaration& kernel : declared_kernels(sources.text)) kernels.push_back(kernel.name);
  refuse_input(formatted("{}: {} has no '{}'{}", origin, sources.path.filename().string(),
                         excerpt(plain), likely_fix(plain, kernels)));
}

}  // namespace

std::string without_comments(std::string_view code) {
  std::string kept;
  if (code.starts_with(byte_order_mark)) code.remove_prefix(byte_order_mark.size());
  for (std::size_t at = 0; at < code.size();) {
    const std::string_view rest = code.substr(at);
    std::size_t length = 1;
    if (rest.starts_with("//")) {
      length = std::min(rest.size(), rest.find('\n'));
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.size(), rest.find("*/", 2)) + 2;
    } else if (rest.starts_with('"')) {
      length = std::min(rest.size(), rest.find_first_of("\"\n", 1)) + 1;
    }
    kept += rest[0] == '/' && length > 1 ? " " : rest.substr(0, length);
    at += length;
  }
  return kept;
}

std::vector<std::string> idle_parameters(const TuningProblem& problem, const Sources& sources) {
  const std::vector<std::string_view> words = words_of(problem.file.text);
  std::vector<std::string> idle;
  for (const auto& [name, choices] : std::span(problem.space.parameters()).subspan(1)) {
    if (choices.size() > 1 && !sources.may_use(name) && std::ranges::count(words, name) == 1) {
      idle.push_back(name);
    }
  }
  return idle;
}

std::string code_with_includes(const fs::path& source) {
  Sources sources;
  scan_source(sources, fs::absolute(source), read_file(source, largest_source));
  return sources.code;
}

Sources read_sources(const TuningProblem& problem) {
  if (problem.python)
    return {.path = problem.source, .flags = {problem.python->code}, .pastes_tokens = true};
  Sources sources{.path = fs::absolute(problem.source).lexically_normal()};
  sources.include_folders.push_back(sources.path.parent_path());
  for (const fs::path& folder : problem.include_folders) {
    sources.include_folders.push_back(fs::absolute(folder));
  }
  for (const std::string& entry : problem.flags) {
    add_flags(sources, entry, fs::path(problem.file.path).parent_path());
  }
  try {
    sources.text = read_file(problem.source, largest_source);
  } catch (const Error& error) {
    refuse_input(formatted("{}: {}; the source is found from the problem file's folder",
                           problem.source_origin, error.what()));
  }
  scan_source(sources, sources.path, sources.text);
  // A byte order mark would not be first once the macros stand before it.
  if (sources.text.starts_with(byte_order_mark)) sources.text.erase(0, byte_order_mark.size());

  for (const std::string& flag : sources.flags) {
    if (const auto header = value_of(flag, {"-include", "--pre-include"})) {
      follow_includes(sources, '"' + *header, sources.path.parent_path());
    }
  }
  std::vector<std::string> macro_texts = sources.flags;
  for (const Variable& parameter : std::span(problem.space.parameters()).subspan(1)) {
    for (const Datum& value : parameter.choices) {
      if (value.is_text()) macro_texts.push_back(value.spelling());
    }
  }
  for (const std::string& text : macro_texts) {
    follow_includes(sources, text, sources.path.parent_path());
    for (const std::string_view word : words_of(text)) sources.words.emplace(word);
  }

  sources.code += without_comments(problem.check_code);
  for (const std::string_view word : words_of(problem.check_code)) sources.words.emplace(word);

  for (const LaunchStep& launch : std::span(problem.launches).subspan(1))
    require_mention(sources, launch.kernel, launch.origin);
  for (const Datum& kernel : problem.space.parameters()[0].choices) {
    require_mention(sources, kernel.spelling(), problem.kernel_origin);
  }
  if (!problem.reference.empty())
    require_mention(sources, problem.reference, problem.reference_origin);
  for (const Operand& operand : problem.operands) {
    if (operand.fills_symbol) require_mention(sources, operand.name, operand.origin);
  }
  return sources;
}

}  // namespace gpudyno::tune
