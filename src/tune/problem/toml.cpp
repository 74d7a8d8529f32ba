#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "core/format.hpp"
#include "core/option_values.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/files.hpp"
#include "tune/problem/readers.hpp"

namespace gpudyno::tune {
namespace {

using Entry = std::pair<std::string, const toml::node*>;
using Keys = std::vector<std::string>;

/// The library keeps keys sorted, but a size may use those above it.
std::vector<Entry> in_file_order(const toml::table& table) {
  std::vector<Entry> entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    return a.second->source().begin < b.second->source().begin;
  });
  return entries;
}

/// One value stands for a list of it.
std::vector<const toml::node*> items_of(const toml::node* node) {
  std::vector<const toml::node*> items;
  if (node == nullptr) return items;
  if (!node->is_array()) return {node};
  for (const toml::node& item : *node->as_array()) items.push_back(&item);
  return items;
}

Expression size_formula(const std::string& text, const Scope& sizes, const std::string& origin) {
  for (const std::string_view word : words_of(text)) {
    if ((word == "2" || word == "10") && text_after(text, word, 1) == "^") {
      refuse_input(origin + ": ^ is exclusive or; write a power as 2**26");
    }
  }
  return {text, sizes, origin};
}

class TomlReader {
 public:
  explicit TomlReader(TuningProblem& problem)
      : problem_(&problem), folder_(std::filesystem::path(problem.file.path).parent_path()) {
    const std::string& path = problem.file.path;
    // The library recurses on each part of a dotted key.
    constexpr std::size_t longest_line = 8192;
    std::istringstream lines(problem.file.text);
    std::size_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      if (line.size() <= longest_line) continue;
      refuse_input(
          formatted("{}:{}: the line is over {} characters long", path, number, longest_line));
    }
    try {
      root_ = toml::parse(problem.file.text);
    } catch (const toml::parse_error& error) {
      refuse_input(
          formatted("{}:{}: this is not TOML: {}. Names and expressions go in quotes, as "
                    "in n = \"2**20\"",
                    path, error.source().begin.line, error.description()));
    }
  }

  void read() {
    require_known(root_, top_keys_);
    read_sizes();
    read_space();
    read_source();
    read_work();
    read_operands();
    read_launches();
    if (const toml::table* check = table_at("check")) read_check(*check);
  }

 private:
  [[nodiscard]] std::string origin(const toml::node& node) const {
    return formatted("{}:{}", problem_->file.path, std::max(1U, node.source().begin.line));
  }

  [[noreturn]] void refuse(const toml::node& node, const std::string& cause) const {
    refuse_input(origin(node) + ": " + cause);
  }

  void require_known(const toml::table& table, const Keys& known) const {
    for (const auto& [key, node] : in_file_order(table)) {
      if (std::ranges::count(known, key) > 0) continue;
      if (std::ranges::count(top_keys_, key) > 0) refuse_misplaced(key, *node);
      refuse(*node, formatted("there is no key '{}' here{}", excerpt(key), likely_fix(key, known)));
    }
  }

  [[noreturn]] void refuse_misplaced(const std::string& key, const toml::node& node) const {
    refuse(node, formatted("'{}' belongs above the first [table]; move it up", key));
  }

  /// In [size] and [tune] any name is allowed, so a key of the top would be lost without a word.
  void refuse_if_misplaced(const std::string& key, const toml::node& node) const {
    if (std::ranges::count(top_keys_, key) == 0) return;
    const bool numbers = node.is_array() && !node.as_array()->is_homogeneous<std::string>();
    const bool in_use = numbers || std::ranges::count(words_of(problem_->file.text), key) > 1;
    if (key == "where" || key == "flops" || !in_use) refuse_misplaced(key, node);
  }

  [[nodiscard]] const toml::node& required(const std::string& key, std::string_view example) const {
    if (const toml::node* node = root_.get(key)) return *node;
    for (const auto& [name, node] : in_file_order(root_)) {
      if (name == "check" || !node->is_table() || !node->as_table()->contains(key)) continue;
      refuse_misplaced(key, *node->as_table()->get(key));
    }
    refuse(root_, formatted("'{0}' is missing; add a line such as {0} = {1}", key, example));
  }

  /// Each [[launch]]; or the top of the file, which then describes the only one.
  [[nodiscard]] std::vector<const toml::table*> launch_tables() const {
    const toml::node* node = root_.get("launch");
    if (node == nullptr) return {&root_};
    if (!node->is_array_of_tables()) refuse(*node, "write [[launch]] above each launch's keys");
    for (const char* key : {"kernel", "block", "grid", "shared"}) {
      if (!root_.contains(key)) continue;
      refuse(*root_.get(key), formatted("'{}' belongs in each [[launch]]; move it there", key));
    }
    std::vector<const toml::table*> tables;
    for (const toml::node* item : items_of(node)) tables.push_back(item->as_table());
    return tables;
  }

  [[nodiscard]] const toml::node& required_in(const toml::table& launch, const std::string& key,
                                              std::string_view example) const {
    if (&launch == &root_) return required(key, example);
    if (const toml::node* node = launch.get(key)) return *node;
    refuse(launch,
           formatted("this launch has no '{0}'; add a line such as {0} = {1}", key, example));
  }

  [[nodiscard]] const toml::table* table_at(const std::string& key) const {
    const toml::node* node = root_.get(key);
    if (node == nullptr) return nullptr;
    if (!node->is_table()) refuse(*node, formatted("write [{}], and its keys below it", key));
    return node->as_table();
  }

  [[nodiscard]] std::string text(const toml::node& node) const {
    if (!node.is_string()) refuse(node, "text in quotes is needed here");
    return node.as_string()->get();
  }

  /// A string is text here, not an expression.
  [[nodiscard]] Datum literal(const toml::node& node) const {
    if (node.is_integer()) return node.as_integer()->get();
    if (node.is_boolean()) return Datum::truth(node.as_boolean()->get());
    if (node.is_string()) return text(node);
    if (!node.is_floating_point() || !std::isfinite(node.as_floating_point()->get())) {
      refuse(node, "a number, or an expression in quotes, is needed here");
    }
    return node.as_floating_point()->get();
  }

  [[nodiscard]] Expression expression(const toml::node& node, const Scope& scope) const {
    return {literal(node).spelling(), scope, origin(node)};
  }

  [[nodiscard]] std::optional<Expression> expression_at(const std::string& key) const {
    const toml::node* node = root_.get(key);
    if (node == nullptr) return std::nullopt;
    return expression(*node, scope_);
  }

  [[nodiscard]] std::vector<Expression> extents(const toml::node& node) const {
    std::vector<Expression> all;
    for (const toml::node* item : items_of(&node)) all.push_back(expression(*item, scope_));
    if (all.empty() || all.size() > 3) refuse(node, "a launch has one to three dimensions");
    return all;
  }

  [[nodiscard]] std::size_t size_named(std::string_view name, const std::string& where) const {
    Keys known;
    for (const Variable& size : problem_->sizes) known.push_back(size.name);
    const auto found = std::ranges::find(known, name);
    if (found != known.end()) return found - known.begin();
    refuse_input(
        formatted("{}: [size] has no '{}'{}", where, excerpt(name), likely_fix(name, known)));
  }

  void replace_size(std::string_view setting) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) refuse_input("--size takes NAME=VALUE, such as n=2**20");
    const std::size_t size = size_named(trimmed(setting.substr(0, equals)), "--size");
    problem_->size_formulas[size] =
        size_formula(std::string(setting.substr(equals + 1)), {}, "--size");
  }

  void read_sizes() {
    const toml::table* table = table_at("size");
    Scope& sizes = problem_->sizes;
    for (const auto& [name, node] :
         table != nullptr ? in_file_order(*table) : std::vector<Entry>()) {
      refuse_if_misplaced(name, *node);
      require_new_name(sizes, name, origin(*node));
      problem_->size_formulas.push_back(
          size_formula(literal(*node).spelling(), sizes, origin(*node)));
      sizes.push_back({name});
    }
    for (const std::string& list : problem_->file.sizes) {
      if (trimmed(list).empty()) replace_size(list);
      for (const std::string_view setting : split_at_commas(list)) replace_size(setting);
    }
    problem_->size_sets = {problem_->sizes_with({})};
  }

  [[nodiscard]] Datum values_of(const toml::node& node) const {
    if (node.is_string()) return expression(node, problem_->sizes).evaluate(problem_->size_sets[0]);
    std::vector<Datum> values;
    for (const toml::node* item : items_of(&node)) values.push_back(literal(*item));
    return values;
  }

  void read_space() {
    const toml::node& kernels = required_in(*launch_tables().front(), "kernel", "\"saxpy\"");
    problem_->kernel_origin = problem_->space_origin = origin(kernels);
    for (const toml::node* kernel : items_of(&kernels)) void(text(*kernel));
    scope_ = problem_->sizes;
    require_new_name(scope_, "kernel", origin(kernels));
    scope_.push_back(make_parameter(
        "kernel", kernels.is_string() ? literal(kernels) : values_of(kernels), origin(kernels)));
    if (const toml::table* table = table_at("tune")) {
      problem_->space_origin = origin(*table);
      for (const auto& [name, node] : in_file_order(*table)) {
        refuse_if_misplaced(name, *node);
        require_new_name(scope_, name, origin(*node));
        scope_.push_back(make_parameter(name, values_of(*node), origin(*node)));
      }
    }
    problem_->space = SearchSpace({scope_.begin() + std::ssize(problem_->sizes), scope_.end()},
                                  problem_->space_origin);
    for (const toml::node* condition : items_of(root_.get("where"))) {
      problem_->conditions.push_back(expression(*condition, scope_));
    }
  }

  void read_source() {
    const toml::node& source = required("source", "\"saxpy.cu\"");
    problem_->source = folder_ / text(source);
    problem_->source_origin = problem_->flags_origin = origin(source);
    if (!is_kernel_source(problem_->source)) {
      refuse(source, "the source's name must end in .cu for CUDA or .cl for OpenCL");
    }
    problem_->language = ending_of(problem_->source) == ".cl" ? Language::opencl : Language::cuda;
    for (const toml::node* flags : items_of(root_.get("flags"))) {
      problem_->flags.push_back(text(*flags));
      problem_->flags_origin = origin(*flags);
    }
    for (const toml::node* folder : items_of(root_.get("include"))) {
      std::error_code missing;
      if (!is_directory(problem_->include_folders.emplace_back(folder_ / text(*folder)), missing)) {
        problem_->warnings.push_back(formatted("{}: there is no folder '{}'", origin(*folder),
                                               problem_->include_folders.back().string()));
      }
    }
  }

  /// The name of one of the problem's arguments, or a scalar or a local array of the launch's own.
  std::size_t launch_argument(const toml::node& node) {
    std::vector<Operand>& operands = problem_->operands;
    const std::string given = text(node);
    if (!is_name(given)) {
      Operand& scalar = operands.emplace_back(parse_operand(given, scope_, origin(node), folder_));
      scalar.of_one_launch = true;
      if (scalar.role != Role::scalar && scalar.role != Role::local)
        refuse(node, "declare an array in the 'args' at the top, and give its name here");
      return operands.size() - 1;
    }
    Keys known;
    for (const Operand& one : operands) {
      if (one.role == Role::symbol || one.of_one_launch) break;
      if (one.name == given) return known.size();
      known.push_back(one.name);
    }
    refuse(node,
           formatted("the 'args' at the top have no '{}'{}", given, likely_fix(given, known)));
  }

  void read_launches() {
    problem_->launches.clear();
    for (const toml::table* table : launch_tables()) {
      LaunchStep launch{.origin = problem_->arguments_origin};
      if (table != &root_) {
        require_known(*table, {"kernel", "args", "block", "grid", "shared"});
        if (!problem_->launches.empty())
          launch.kernel = text(required_in(*table, "kernel", "\"total\""));
        const toml::node& arguments = required_in(*table, "args", R"(["y", "x", "n"])");
        launch.origin = origin(arguments);
        for (const toml::node* item : items_of(&arguments)) {
          launch.arguments.push_back(launch_argument(*item));
        }
        if (launch.arguments.empty()) refuse(arguments, "a launch needs an argument");
      }
      launch.shape = {extents(required_in(*table, "block", "\"BLOCK\"")),
                      extents(required_in(*table, "grid", "\"ceil_div(n, BLOCK)\""))};
      if (const toml::node* shared = table->get("shared")) {
        if (problem_->language == Language::opencl) {
          refuse(*shared, "OpenCL takes it as an argument: 'local f32 tile[BLOCK]'");
        }
        launch.shared_bytes = expression(*shared, scope_);
      }
      problem_->launches.push_back(std::move(launch));
    }
  }

  void read_work() {
    problem_->flops = expression_at("flops");
    problem_->bytes = expression_at("bytes");
    if (const toml::node* budget = root_.get("budget")) {
      problem_->budgets.push_back(literal(*budget).spelling());
    }
    if (const toml::node* cache = root_.get("cache")) {
      problem_->cold_cache = text(*cache) != "warm";
      if (problem_->cold_cache && text(*cache) != "cold")
        refuse(*cache, R"(write "cold" or "warm")");
    }
    if (const toml::node* timeout = root_.get("timeout")) {
      const std::string duration = literal(*timeout).spelling();
      try {
        problem_->timeout_seconds = parse_seconds("a duration", duration);
      } catch (const Error& error) {
        refuse(*timeout, error.what());
      }
    }
  }

  void read_operands() {
    const toml::node& arguments = required("args", R"(["inout f32 y[n]", "in f32 x[n]", "i32 n"])");
    problem_->arguments_origin = problem_->tolerance.origin = origin(arguments);
    std::vector<Operand>& operands = problem_->operands;
    for (const toml::node* item : items_of(&arguments)) {
      operands.push_back(parse_operand(text(*item), scope_, origin(*item), folder_));
    }
    if (std::ranges::none_of(operands, &Operand::is_output)) {
      refuse(arguments, "no argument is 'out' or 'inout', so nothing could be checked");
    }
    for (const toml::node* item : items_of(root_.get("symbols"))) {
      const std::string declared = text(*item);
      Operand& symbol = operands.emplace_back(
          parse_operand(declared.starts_with("in ") ? declared : "in " + declared, scope_,
                        origin(*item), folder_));
      symbol.role = Role::symbol;
      symbol.fills_symbol = true;
    }
  }

  void read_reference(const toml::node& node) {
    problem_->reference_origin = origin(node);
    if (!node.is_table() && ending_of(text(node)) != ".npy") {
      problem_->reference = trimmed(text(node));
      if (problem_->has_host_reference() && problem_->language == Language::opencl) {
        refuse(node, "an OpenCL source has no host functions to call; name a kernel");
      }
      return;
    }
    const auto outputs = std::ranges::count_if(problem_->operands, &Operand::is_output);
    for (Operand& operand : problem_->operands) {
      if (!operand.is_output()) continue;
      const toml::node* file = node.is_table() ? node.as_table()->get(operand.name) : &node;
      if (file == nullptr || (outputs > 1 && file == &node)) {
        refuse(node,
               formatted("each output needs its file: reference = {{ {0} = \"{0}.npy\", ... }}",
                         operand.name));
      }
      operand.answer = {.kind = Contents::Kind::npy_file, .file = folder_ / text(*file)};
    }
  }

  /// A table gives every combination of its lists; a list of tables, those of each.
  void read_also(const toml::node& also) {
    constexpr std::size_t most_sets = 64;
    if (!also.is_table()) refuse(also, "write also = { n = [1, 1000003] }");
    std::vector<Params> sets(1);
    for (const auto& [name, node] : in_file_order(*also.as_table())) {
      void(size_named(name, origin(*node)));
      std::vector<Params> grown;
      for (const toml::node* item : items_of(node)) {
        const Expression value =
            size_formula(literal(*item).spelling(), problem_->sizes, origin(*item));
        const Datum size = value.evaluate(problem_->size_sets[0]);
        if (!size.is_number()) value.refuse(problem_->size_sets[0], "a size must be a number");
        for (const Params& set : sets) grown.emplace_back(set)[name] = size.value();
        if (grown.size() + problem_->size_sets.size() > most_sets) {
          refuse(also, formatted("at most {} sizes can be checked; list fewer", most_sets));
        }
      }
      sets = std::move(grown);
    }
    for (const auto& set : sets) problem_->size_sets.push_back(problem_->sizes_with(set));
    for (const Operand& operand : problem_->operands) {
      const Bindings last = problem_->bindings(0, problem_->size_sets.size() - 1);
      if (operand.answer || (!operand.contents.file.empty() &&
                             operand.elements(last) != operand.elements(problem_->bindings(0)))) {
        refuse(also, formatted("a file gives {} at one size only; remove 'also'", operand.name));
      }
    }
  }

  void read_check(const toml::table& check) {
    require_known(
        check, {"reference", "max_ulp", "scale", "atol", "rtol", "also", "block", "grid", "code"});
    if (const toml::node* code = check.get("code")) problem_->check_code = text(*code);
    const auto bound = [&](std::string_view key) -> std::optional<double> {
      const toml::node* node = check.get(key);
      if (node == nullptr) return std::nullopt;
      const Expression formula = expression(*node, scope_);
      require_fixed(*problem_, formula);
      const double value = formula.real(problem_->bindings(0));
      if (value < 0) refuse(*node, formatted("{} cannot be negative", key));
      problem_->tolerance.origin = origin(*node);
      return value;
    };
    Tolerance& tolerance = problem_->tolerance;
    tolerance.max_ulp = bound("max_ulp");
    tolerance.rtol = bound("rtol");
    tolerance.atol = bound("atol");
    if (const toml::node* scale = check.get("scale")) {
      Scope scope = scope_;
      scope.push_back({"rms"});
      require_fixed(*problem_, tolerance.scale.emplace(expression(*scale, scope)));
    }
    if (const toml::node* reference = check.get("reference")) read_reference(*reference);
    if (const toml::node* block = check.get("block"))
      problem_->reference_shape.block = extents(*block);
    if (const toml::node* grid = check.get("grid")) problem_->reference_shape.grid = extents(*grid);
    for (const toml::node* also : items_of(check.get("also"))) read_also(*also);
  }

  TuningProblem* problem_;
  std::filesystem::path folder_;
  Keys top_keys_{"source", "kernel", "args",  "symbols", "block",   "grid",  "shared",
                 "where",  "flops",  "bytes", "flags",   "include", "cache", "timeout",
                 "size",   "tune",   "check", "launch",  "budget"};
  toml::table root_;
  Scope scope_;
};

}  // namespace

void read_toml(TuningProblem& problem) { TomlReader(problem).read(); }

}  // namespace gpudyno::tune
