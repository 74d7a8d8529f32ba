#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "measure/check.hpp"
#include "tune/compile/host_reference.hpp"
#include "tune/trial/callables.hpp"
#include "tune/trial/utility_kernels.hpp"

namespace gpudyno::tune {

/// A build on the device.
struct Loaded {
  Configuration configuration = 0;
  Build build;
  std::shared_ptr<Module> module;  ///< Null for a Python callable.
  std::optional<HostReference> host_reference;
};

/// An output's answers on the problem's own data.
struct UsualAnswer {
  AnswerSize size;
  bool all_finite = true;
  std::string weakness;  ///< Why the problem's tolerance says little of most of them, or empty.
};

/// A problem's buffers at one size, with their answers. Each buffer lies between guard bands.
class Workspace {
 public:
  /// All must outlive it. A `bare` one has neither bands nor answers, so that a memory checker
  /// sees each buffer's true ends. Only a Python problem has callables.
  Workspace(const TuningProblem& problem, Bindings sizes, UtilityKernels& tools,
            Callables* callables, bool bare = false);

  [[nodiscard]] const Bindings& sizes() const { return sizes_; }

  /// Makes the inputs, and starts to watch them and the bands.
  void fill(const Draw& draw);
  /// Only the inputs, for launches that are not checked.
  void put_inputs(const Draw& draw);
  /// Takes back, or makes again, the last change of the draw's inputs.
  void set_redrawn(bool redrawn);

  /// Whether files and constants give all the answers for the present inputs.
  [[nodiscard]] bool knows_answers() const;
  /// Runs the oracle's reference, or else its own kernel, for the answers.
  void compute_answers(const Loaded& oracle);
  /// Puts in what files and constants give, works out the problem's own allowances, and starts to
  /// watch the answers. Returns why the oracle's are not to be trusted, or nothing.
  std::string adopt_answers();

  // strictness.cpp
  /// Refuses an allowance that zeros, or buffers left as they were, would meet.
  void require_strict_check();
  /// What later trials need to know of each operand's answers on the problem's own data. Refuses a
  /// reference whose output has no finite number; a baseline like that fails its own check.
  std::vector<UsualAnswer> survey();

  // widening.cpp
  /// Replaces the allowances by a trial's. Returns an unfit response if the answers are of no use
  /// to it, and a broken one if they are in doubt.
  Response widen_for(const Trial& trial, const std::vector<UsualAnswer>& usual);
  /// Whether every answer depends on what the trial's `inout` array starts with.
  bool keeps_start(const Loaded& oracle);
  /// Gives each number slack by how far its answer moves when the inputs move by a few ULP, and
  /// when what lies beyond them changes. `before_launch` is called before each run of the oracle.
  void condition(const Loaded& oracle, const Trial& trial, const std::vector<UsualAnswer>& usual,
                 const std::function<void()>& before_launch);
  [[nodiscard]] bool conditioned() const { return conditioned_; }
  /// About how many terms an answer sums, by how far a change in one input spreads.
  double count_terms(const Loaded& oracle, const std::function<void()>& before_launch);

  // launching.cpp
  /// Gets symbols and scratch ready, and returns what runs the configuration here, once.
  std::function<void()> bind(const Loaded& loaded);

  // calling.cpp
  /// The same for a Python reference, whose results are dropped.
  std::function<void()> bind_reference();
  /// Runs a callable so that its outputs are right only if all its work lies between what comes
  /// before and after it on the stream. If `delayed`, other streams that it enters start late.
  void launch_hemmed_in(const Loaded& loaded, bool delayed);

  /// Whole numbers have no value that is never right, so they are poisoned in two ways.
  [[nodiscard]] int poison_patterns() const;
  /// Poisons the outputs, or restores what they held at first.
  void reset(int pattern);

  // checking.cpp
  /// Whether the outputs are right and all else is untouched. A real number may also be off by
  /// `share` of its scale.
  Check check(double share = 0);
  Check check_outputs(double share = 0);
  /// After a failed check: whether a callable's results were unlike the reference's.
  [[nodiscard]] bool misfit() const { return result_fault_.misfit; }
  /// After a failed check: whether the fault was a number that was written, and differs.
  [[nodiscard]] bool dissents() const { return dissents_ && !damaged_; }
  /// After a failed check: the line of [check] that would let rounding errors so large pass.
  [[nodiscard]] std::string fitting_tolerance();
  /// A kernel has written where it must not, so that only fill() makes the data sound again.
  [[nodiscard]] bool damaged() const { return damaged_; }
  [[nodiscard]] u64 footprint() const;

 private:
  static constexpr std::array<std::uint8_t, 2> whole_poisons{0xa5, 0x5a};
  // What is read past an input is NaN, and shows. An output's guards differ, or a copy would not.
  static constexpr std::uint8_t input_guard = 0xff;
  static constexpr std::uint8_t output_guard = 0x9d;
  static constexpr const char* nothing_finite_advice =
      "all of the output is NaN or infinite, which checks nothing; give the inputs a range that "
      "suits the kernel, as in 'in f32 x[n] = uniform(0.1, 1)'";

  struct Guarded {
    Buffer buffer;
    Array array;

    [[nodiscard]] std::array<Span, 2> bands() const;
  };
  struct OperandSlot {
    const Operand* operand = nullptr;
    Guarded live;
    Guarded initial;  ///< Of an output that starts with contents.
    Guarded answer;
    Guarded spare;  ///< For a second answer, in the oracle's type. Made when first needed.
    Buffer slack;   ///< An f64 for each number, once it has any.
    Allowance allowance;
    std::vector<u64> band_hashes;  ///< Of scratch, which moves and so is no WatchedSpan.
    bool holds_own = false;        ///< Its input is the problem's own file, formula or constant.

    /// What a launch reads of it. Empty if nothing.
    [[nodiscard]] const Array& input() const {
      return operand->is_output() || !operand->is_buffer() ? initial.array : live.array;
    }
  };
  struct WatchedSpan {
    Span span;
    std::string breach;
    u64 hash = 0;
  };

  Guarded allocate(const ElementType& type, u64 elements);
  void put(const Array& array, const Operand& operand, const Contents& contents, u64 seed);
  void put_random(const Array& array, const Distribution& numbers);
  void upload(const Array& array, const std::string& bytes);
  void guard(const Guarded& guarded, const std::string& name, std::uint8_t byte);
  void start_watching(std::size_t first);
  std::string find_breach();
  [[nodiscard]] bool is_stored(const OperandSlot& slot) const;
  void reset(const OperandSlot& slot, const Array& array, int pattern);
  void run_oracle(const Loaded& oracle, Guarded OperandSlot::* outputs);
  void run_on_host(const HostReference& reference, const Bindings& bindings,
                   Guarded OperandSlot::* outputs);
  std::function<void()> bind_launches(const Loaded& loaded, Guarded OperandSlot::* outputs);
  std::function<void()> bind_kernel(const Loaded& loaded, std::size_t kernel,
                                    const Geometry& geometry,
                                    const std::vector<std::size_t>& positions,
                                    Guarded OperandSlot::* outputs);
  void fill_symbols(const Loaded& loaded);
  void prepare_scratch(const Bindings& bindings);
  void watch_scratch(OperandSlot& slot);
  [[nodiscard]] std::string scalar_bytes(const OperandSlot& slot, const Bindings& bindings) const;
  /// False if the draw has other numbers for this operand than those of inputs().
  bool put_given(std::size_t operand, const std::optional<Filling>& filling);
  std::function<void()> bind_callable(Configuration configuration);
  [[nodiscard]] std::vector<Span> output_spans(Guarded OperandSlot::* outputs) const;
  /// Copies what a callable has returned into the outputs, unless that is done.
  void collect();
  [[nodiscard]] Geometry reference_geometry(const Bindings& bindings) const;
  u64 count_wrong(const OperandSlot& slot, const Allowance& allowance);
  /// The live numbers that differ from their answers and yet pass; none if they are only a few.
  u64 count_unseen(const OperandSlot& slot);
  Span slack_of(OperandSlot& slot);
  /// Widens each output's tolerance by how far its spare answers, from nudged inputs, have moved.
  void allow_for_spare(const Trial& trial, const std::vector<UsualAnswer>& usual);
  std::string describe_error(const OperandSlot& slot, const NumberTally& comparison);

  const TuningProblem* problem_;
  Bindings sizes_;
  UtilityKernels* tools_;
  Callables* callables_;
  bool bare_;
  Draw draw_;
  std::vector<OperandSlot> slots_;  ///< One for each operand.
  std::vector<WatchedSpan> watches_;
  u64 unwritten_ = 0;  ///< Numbers of the answers that the oracle left as poison.
  std::optional<double> terms_;
  ResultFault result_fault_;
  bool uncollected_ = false;
  bool conditioned_ = false;
  bool damaged_ = false;
  bool dissents_ = false;
  bool nothing_finite_ = false;  ///< Among the answers.
};

}  // namespace gpudyno::tune
