#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "measure/check.hpp"
#include "tune/compile/build.hpp"
#include "tune/trial/utility_kernels.hpp"

namespace gpudyno::tune {

/// A build on the device.
struct Loaded {
  Configuration configuration = 0;
  Build build;
  std::shared_ptr<Module> module;
};

/// A problem's buffers at one size, with their answers. Each buffer lies between guard bands.
class Workspace {
 public:
  /// Both must outlive it.
  Workspace(const TuningProblem& problem, std::size_t size_set, UtilityKernels& tools);

  /// Makes the inputs, and the answers unless a kernel is to compute them.
  void fill(u64 seed);
  /// Runs the oracle's reference, or else its own kernel, for the answers.
  void compute_answers(const Loaded& oracle);
  /// Works out the allowances, and starts to watch the answers.
  void adopt_answers();
  /// Refuses an allowance that zeros, or buffers left as they were, would meet.
  void require_strict_check();
  /// Why the check says little of much of an output, or nothing. Refuses a reference whose output
  /// has no finite number; a baseline like that fails its own check.
  std::string find_weakness();

  /// Copies the symbols' contents into the module, and returns what launches its kernel here.
  std::function<void()> bind(const Loaded& loaded);

  /// Whole numbers have no value that is never right, so they are poisoned in two ways.
  [[nodiscard]] int poison_patterns() const;
  /// Poisons the outputs, or restores what they held at first.
  void reset(int pattern);
  /// Whether the outputs are right and all else is untouched.
  Check check();
  /// A kernel has written where it must not, so that only fill() makes the data sound again.
  [[nodiscard]] bool damaged() const { return damaged_; }
  [[nodiscard]] u64 footprint() const;

 private:
  static constexpr std::array<std::uint8_t, 2> whole_poisons{0xa5, 0x5a};
  static constexpr const char* nothing_finite_advice =
      "all of the output is NaN or infinite, which checks nothing; give the inputs a range that "
      "suits the kernel, as in 'in f32 x[n] = uniform(0.1, 1)'";

  struct Guarded {
    Buffer buffer;
    Array array;
  };
  struct Slot {
    const Operand* operand = nullptr;
    Guarded live;
    Guarded initial;  ///< Of an output that starts with contents.
    Guarded answer;
    Allowance allowance;
  };
  struct Watch {
    Span span;
    std::string breach;
    u64 hash = 0;
  };

  Guarded allocate(const ElementType& type, u64 elements);
  void put(const Array& array, const Operand& operand, const Contents& contents, u64 seed);
  void upload(const Array& array, const std::string& bytes);
  void guard(const Guarded& guarded, const std::string& name, std::uint8_t byte);
  void start_watching(std::size_t first);
  std::string find_breach();
  void reset(const Slot& slot, const Array& array, int pattern);
  std::function<void()> bind(const Loaded& loaded, std::size_t kernel, const Geometry& geometry,
                             Guarded Slot::* outputs);
  [[nodiscard]] Geometry reference_geometry(const Bindings& bindings) const;
  u64 count_wrong(const Slot& slot, const Allowance& allowance);
  /// The live numbers that differ from their answers and yet pass; none if they are only a few.
  u64 count_unseen(const Slot& slot);
  std::string describe_error(const Slot& slot, const Comparison& comparison);

  const TuningProblem* problem_;
  std::size_t size_set_;
  UtilityKernels* tools_;
  std::vector<Slot> slots_;  ///< One for each operand.
  std::vector<Watch> watches_;
  bool damaged_ = false;
  bool nothing_finite_ = false;  ///< Among the answers.
};

}  // namespace gpudyno::tune
