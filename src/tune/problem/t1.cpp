// The autotuning community's problem format, as KTT and as Kernel Tuner write it.
#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "core/option_values.hpp"
#include "core/text.hpp"
#include "gpudyno/error.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/located_json.hpp"
#include "tune/problem/readers.hpp"

namespace gpudyno::tune {
namespace {

constexpr std::array<std::string_view, 3> axis_names{"X", "Y", "Z"};

/// A vector type, such as float4, is that many numbers.
std::pair<ElementType, int> t1_type(const Located& type) {
  const std::map<std::string, std::string_view> names{
      {"bool", "u8"},   {"int8", "i8"},    {"uint8", "u8"},  {"int16", "i16"},  {"uint16", "u16"},
      {"int32", "i32"}, {"uint32", "u32"}, {"int64", "i64"}, {"uint64", "u64"}, {"int", "i32"},
      {"uint", "u32"},  {"half", "f16"},   {"float", "f32"}, {"double", "f64"}};
  std::vector<std::string> known;
  for (const auto& [name, ours] : names) {
    known.push_back(name);
    for (const int width : {1, 2, 4, 8, 16}) {
      if (type.text() != (width == 1 ? name : name + std::to_string(width))) continue;
      if (width == 1 || ours.starts_with('f')) return {element_type(ours), width};
    }
  }
  type.refuse(formatted("gpudyno has no type '{}'{}", type.text(), likely_fix(type.text(), known)));
}

/// The one of `choices` that stands at `key`, in any letter case. If none does, `otherwise`.
std::string choice_at(const Located& entry, const std::string& key,
                      const std::vector<std::string>& choices, const std::string& otherwise = "") {
  if (!otherwise.empty() && !entry.find(key)) return otherwise;
  const Located value = entry.at(key);
  const auto found = std::ranges::find(choices, lower_case(value.text()), lower_case);
  if (found != choices.end()) return *found;
  value.refuse(
      formatted("'{}' is no {}{}", excerpt(value.text()), key, likely_fix(value.text(), choices)));
}

std::string fill_type(const Located& entry) {
  return choice_at(entry, "FillType",
                   {"Constant", "Random", "Generator", "Script", "BinaryRaw", "BinaryHDF"},
                   "Constant");
}

/// As "2", "2.0" or "[2]".
bool is_spelled(const Datum& value, std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = trimmed(text.substr(1, text.size() - 2));
  return value.spelling() == text || (value.is_number() && read_quantity(text) == value.real());
}

class T1Reader {
 public:
  explicit T1Reader(TuningProblem& problem)
      : problem_(&problem),
        folder_(std::filesystem::path(problem.file.path).parent_path()),
        root_(Located::parse(problem.file.text, problem.file.path)),
        kernel_(root_.at("KernelSpecification")) {}

  void read() {
    if (!problem_->file.sizes.empty()) refuse_input("--size cannot change a T1 problem");
    read_size();
    read_space(root_.at("ConfigurationSpace"));
    read_source();
    read_launch();
    problem_->arguments_origin = problem_->tolerance.origin = kernel_.origin();
    if (const auto arguments = kernel_.find("Arguments"))
      problem_->arguments_origin = arguments->origin();
    const std::vector<Located> arguments = kernel_.items_at("Arguments");
    const bool marked = std::ranges::any_of(
        arguments, [](const Located& one) { return one.text_at("Output", "0") == "1"; });
    for (const Located& argument : arguments) read_argument(argument, marked);
    if (std::ranges::none_of(problem_->operands, &Operand::is_output)) {
      obstruct(kernel_, "no argument is WriteOnly or ReadWrite, so nothing could be checked");
    }
    for (const Located& answer : kernel_.items_at("ReferenceArguments")) read_answer(answer);
    for (const Located& budget : root_.items_at("Budget")) read_budget(budget);
  }

 private:
  /// Kernel Tuner's dialect sizes the launch by the problem.
  [[nodiscard]] bool by_problem_size() const { return !problem_->sizes.empty(); }

  [[nodiscard]] Expression expression(const Located& value) const {
    return {value.text(), scope_, value.origin()};
  }

  void obstruct(const Located& where, const std::string& cause) {
    if (problem_->obstacle.empty()) problem_->obstacle = where.origin() + ": " + cause;
  }

  void read_size() {
    std::vector<Datum> extents;
    for (const Located& extent : kernel_.items_at("ProblemSize")) {
      extents.emplace_back(expression(extent).integer({}));
    }
    problem_->size_sets.emplace_back();
    if (extents.empty()) return;
    problem_->sizes.push_back({"ProblemSize"});
    problem_->size_sets[0].emplace_back(extents);
    scope_ = problem_->sizes;
  }

  void read_space(const Located& space) {
    const Located name = kernel_.at("KernelName");
    problem_->kernel_origin = name.origin();
    problem_->space_origin = space.origin();
    scope_.push_back(make_parameter("kernel", name.text(), name.origin()));
    for (const Located& entry : space.at("TuningParameters").items()) {
      const Located values = entry.at("Values");
      require_new_name(scope_, entry.at("Name").text(), entry.origin());
      const Datum all = Expression(values.text(), problem_->sizes, values.origin())
                            .evaluate(problem_->size_sets[0]);
      Variable parameter = make_parameter(entry.at("Name").text(), all, values.origin());
      // The default is the baseline, so it goes first.
      const std::string usual = entry.text_at("Default", "");
      std::vector<Datum> ordered;
      for (const bool first : {true, false}) {
        std::ranges::copy_if(parameter.choices, std::back_inserter(ordered),
                             [&](const Datum& one) { return is_spelled(one, usual) == first; });
      }
      if (!usual.empty() && !is_spelled(ordered.front(), usual)) {
        problem_->warnings.push_back(
            formatted("{}: the Default of {} is not among its Values, so the baseline takes {}",
                      entry.origin(), parameter.name, ordered.front().spelling()));
      }
      parameter.choices = std::move(ordered);
      scope_.push_back(std::move(parameter));
    }
    problem_->space =
        SearchSpace({scope_.begin() + std::ssize(problem_->sizes), scope_.end()}, space.origin());
    for (const Located& condition : space.items_at("Conditions")) {
      problem_->conditions.push_back(expression(condition.at("Expression")));
    }
  }

  void read_source() {
    const Located language = kernel_.at("Language");
    const std::string name = lower_case(language.text());
    problem_->language = name == "opencl" ? Language::opencl : Language::cuda;
    if (name != "opencl" && name != "cuda")
      obstruct(language, "the Language must be CUDA or OpenCL");
    const Located file = kernel_.at("KernelFile");
    problem_->source = folder_ / file.text();
    problem_->source_origin = problem_->flags_origin = file.origin();
    for (const Located& flag : kernel_.items_at("CompilerOptions")) {
      problem_->flags.push_back(flag.text());
      problem_->flags_origin = flag.origin();
    }
    // Its kernels put their defaults under #ifndef kernel_tuner.
    if (by_problem_size()) problem_->flags.emplace_back("-Dkernel_tuner=1");
  }

  [[nodiscard]] std::string blocks_along(std::size_t axis, const std::string& threads) const {
    const std::string letter(axis_names.at(axis));
    const bool divided = std::ranges::any_of(axis_names, [&](std::string_view other) {
      return kernel_.find(formatted("GridDiv{}", other)).has_value();
    });
    if (by_problem_size() && (divided || !kernel_.find("GlobalSize"))) {
      if (axis >= problem_->size_sets[0][0].items().size()) return "1";
      std::vector<std::string> divisors;
      for (const Located& one : kernel_.items_at("GridDiv" + letter))
        divisors.push_back(one.text());
      return formatted("ceil_div(ProblemSize[{}], ({}))", axis,
                       divisors.empty() ? threads : joined(divisors, ") * ("));
    }
    const std::string global = kernel_.at("GlobalSize").text_at(letter, "1");
    const bool in_blocks =
        choice_at(kernel_, "GlobalSizeType", {"CUDA", "OpenCL", "Vulkan"},
                  problem_->language == Language::cuda ? "CUDA" : "OpenCL") != "OpenCL";
    return in_blocks ? formatted("int({})", global)
                     : formatted("ceil_div(int({}), {})", global, threads);
  }

  void read_launch() {
    const Located local = kernel_.at("LocalSize");
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string threads = local.text_at(std::string(axis_names.at(axis)), "1");
      problem_->launches.front().shape.block.emplace_back(threads, scope_, local.origin());
      problem_->launches.front().shape.grid.emplace_back(
          blocks_along(axis, threads), scope_,
          kernel_.find("GlobalSize").value_or(kernel_).origin());
    }
    shared_bytes_ = kernel_.text_at("SharedMemory", "0");
    problem_->launches.front().shared_bytes.emplace(shared_bytes_, scope_, kernel_.origin());
  }

  /// KTT evaluates a Python expression for each index.
  Contents generated(const Located& entry) {
    try {
      return {Contents::Kind::formula,
              Expression(entry.at("DataSource").text(), {{"i"}}, entry.origin())};
    } catch (const Error& error) {
      if (problem_->obstacle.empty()) problem_->obstacle = error.what();
      return {};
    }
  }

  Contents contents_of(const Located& entry, const Operand& operand) {
    const std::string fill = fill_type(entry);
    const std::string value = entry.text_at("FillValue", fill == "Random" ? "1" : "0");
    const auto numbers = [&](const std::string& text) {
      return Expression(text, scope_, entry.origin());
    };
    if (fill == "BinaryRaw") {
      return {.kind = Contents::Kind::raw_file, .file = folder_ / entry.at("DataSource").text()};
    }
    if (fill == "Generator" && operand.is_buffer()) return generated(entry);
    if (fill == "Random" && operand.is_buffer()) {
      if (!operand.type.is_real())
        return {Contents::Kind::uniform, numbers("(0, " + value + " + 1)")};
      if (by_problem_size()) return {Contents::Kind::normal, numbers("(0, 1)")};
      return {Contents::Kind::uniform, numbers("(0, " + value + ")")};
    }
    if (fill != "Constant" && fill != "Random") {
      obstruct(
          entry,
          formatted("gpudyno runs no {} to fill data; use Constant, Random, Generator or BinaryRaw",
                    fill));
    }
    return {Contents::Kind::value, numbers(value)};
  }

  static Role role_of(const Located& entry, bool outputs_marked) {
    const std::string memory =
        choice_at(entry, "MemoryType", {"Scalar", "Vector", "Local", "Symbol"});
    if (memory == "Scalar") return Role::scalar;
    if (memory == "Local") return Role::local;
    if (memory == "Symbol") return Role::symbol;
    const bool output = !outputs_marked || entry.text_at("Output", "0") == "1";
    const std::string access =
        choice_at(entry, "AccessType", {"ReadOnly", "WriteOnly", "ReadWrite"},
                  output ? "ReadWrite" : "ReadOnly");
    if (access == "ReadOnly") return Role::in;
    return access == "WriteOnly" ? Role::out : Role::inout;
  }

  void read_argument(const Located& entry, bool outputs_marked) {
    if (entry.at("Type").text() == "custom") {
      obstruct(entry, "gpudyno has no custom types");
      return;
    }
    const auto [type, width] = t1_type(entry.at("Type"));
    Operand operand{
        .origin = entry.origin(),
        .name = entry.text_at("Name", formatted("argument_{}", problem_->operands.size() + 1)),
        .role = role_of(entry, outputs_marked),
        .type = type};
    const bool cuda = problem_->language == Language::cuda;
    if (operand.role == Role::scalar) {
      if (width > 1) obstruct(entry, "gpudyno cannot pass a vector type as a scalar");
    } else {
      const std::string size =
          operand.role == Role::symbol ? entry.text_at("Size", "1") : entry.at("Size").text();
      const std::string count = formatted("int({}) * {}", size, width);
      if (operand.role == Role::local && cuda) {
        shared_bytes_ += formatted(" + {} * {}", count, type.bytes());
        problem_->launches.front().shared_bytes.emplace(shared_bytes_, scope_, entry.origin());
        return;
      }
      operand.extents.emplace_back(count, scope_, entry.origin());
    }
    operand.fills_symbol =
        cuda && (operand.role == Role::symbol || entry.text_at("MemType", "") == "Constant");
    operand.contents = contents_of(entry, operand);
    problem_->operands.push_back(std::move(operand));
  }

  void read_answer(const Located& entry) {
    const auto target =
        std::ranges::find(problem_->operands, entry.at("TargetName").text(), &Operand::name);
    if (target == problem_->operands.end()) entry.refuse("the TargetName is no argument's Name");
    const std::string fill = fill_type(entry);
    const bool given = fill == "Generator" || fill == "BinaryRaw" ||
                       (fill == "Constant" && (entry.find("FillType") || entry.find("FillValue")));
    if (!given) {
      obstruct(entry, formatted("the reference of {} cannot be used: gpudyno takes the FillType "
                                "Constant, Generator or BinaryRaw",
                                target->name));
      return;
    }
    if (!target->is_output()) obstruct(entry, "the target of a reference cannot be ReadOnly");
    target->answer = contents_of(entry, *target);
    problem_->reference_origin = entry.origin();
    const std::string method =
        choice_at(entry, "ValidationMethod",
                  {"SideBySideComparison", "SideBySideRelativeComparison", "AbsoluteDifference"},
                  "SideBySideComparison");
    const auto threshold = entry.find("ValidationThreshold");
    if (!threshold && method != "AbsoluteDifference") return;
    constexpr double usual_threshold = 1e-4;  // KTT's
    Threshold& own = target->threshold.emplace(Threshold{
        .value = threshold ? expression(*threshold).real(problem_->bindings(0)) : usual_threshold});
    if (method == "SideBySideRelativeComparison") own.kind = Threshold::Kind::relative;
    if (method == "AbsoluteDifference") own.kind = Threshold::Kind::total;
    problem_->tolerance.origin = threshold.value_or(entry).origin();
  }

  void read_budget(const Located& entry) {
    const std::map<std::string, std::string> units{
        {"TuningDuration", "s"}, {"ConfigurationCount", ""}, {"ConfigurationFraction", "%"}};
    const auto unit = units.find(entry.text_at("Type", ""));
    if (unit == units.end() || !entry.find("BudgetValue")) return;
    const double value = expression(entry.at("BudgetValue")).real(problem_->bindings(0));
    problem_->budgets.push_back(
        formatted("{}{}", unit->second == "%" ? 100 * value : value, unit->second));
  }

  TuningProblem* problem_;
  std::filesystem::path folder_;
  Located root_;
  Located kernel_;
  Scope scope_;
  std::string shared_bytes_;
};

}  // namespace

void read_t1(TuningProblem& problem) { T1Reader(problem).read(); }

}  // namespace gpudyno::tune
