// A Python problem's kernel, reference and inputs(), as its worker reaches them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/json_fwd.hpp"
#include "gpudyno/error.hpp"
#include "tune/compile/build.hpp"

namespace gpudyno::tune {

/// What the interpreter round a worker does for it. python/gpudyno/_worker.py is the other end.
struct Interpreter {
  /// Takes a request and gives its reply, both as JSON.
  std::function<std::string(const std::string&)> ask;
  /// Calls what was last bound, with nothing in between, since this is timed. Gives nothing, or a
  /// reply that tells of an exception.
  std::function<std::string()> call;
};

/// The user's code has raised an exception, which need not have harmed the process.
class Raised : public Error {
 public:
  explicit Raised(const std::string& message) : Error(Kind::failure, message) {}
};

/// Why a callable's results could not be taken.
struct ResultFault {
  std::string text;     ///< Empty if they could.
  bool misfit = false;  ///< They have another number, shape or type than the reference's.
};

/// Arrays are passed by address, one for each operand or null. All work is on the default stream.
class Callables {
 public:
  /// The problem must outlive it.
  Callables(Interpreter interpreter, const TuningProblem& problem)
      : interpreter_(std::move(interpreter)), problem_(&problem) {}

  /// Each operand's, at the sizes among these bindings. It calls inputs() and the reference.
  const std::vector<std::vector<std::uint64_t>>& shapes(const Bindings& bindings);
  /// Copies what inputs() makes, in its first call or else its second.
  void give(const Bindings& sizes, std::size_t operand, bool first, Span to);
  /// Spoils and drops all earlier results, and gets a call ready: with no configuration, the
  /// reference's, on copies of the arrays.
  void bind(const Bindings& sizes, std::optional<Configuration> configuration,
            const std::vector<Span>& arrays);
  /// In the bound call, each other stream that PyTorch or CuPy enters first waits a while.
  void delay_other_streams();
  void call();
  /// Queues copies of the last call's results.
  ResultFault collect(const std::vector<Span>& outputs);
  /// Calls the bound reference and copies its results, and leaves no other trace of them.
  void answer(const std::vector<Span>& answers);
  /// Waits for every stream.
  void settle();
  /// What is known of the kernels that the last call launched.
  CompiledKernel launched();
  void make_inputs(const Bindings& sizes);
  /// Calls a configuration on arrays of its own, only to have it compiled.
  void warm_up(const Bindings& sizes, Configuration configuration);

 private:
  Json ask(const char* action, Json request);
  [[nodiscard]] Json request_for(const Bindings& sizes,
                                 std::optional<Configuration> configuration) const;

  Interpreter interpreter_;
  const TuningProblem* problem_;
  std::map<Params, std::vector<std::vector<std::uint64_t>>> shapes_;
};

/// For the host's part of a call, which on a GPU may include compiling.
double call_deadline(const TuningProblem& problem, const Spec& device, double launch_deadline);

}  // namespace gpudyno::tune
