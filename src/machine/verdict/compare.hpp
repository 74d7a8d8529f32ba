// Results side by side. The first is the baseline.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

enum class Change : std::uint8_t {
  none,  ///< One of the two has no figure.
  tie,
  faster,
  slower,
  broken,   ///< It was right in the baseline, and is wrong or failed here.
  missing,  ///< A headline of the baseline has no figure here.
};

/// One figure against the baseline's.
struct Contrast {
  const Measurement* measured = nullptr;
  Change outcome = Change::none;
  std::optional<Estimate> ratio;  ///< Of speeds: over 1 is faster.
  bool other_case = false;        ///< It ran with other params, or as another variant.
  bool other_work = false;        ///< The same case, with other counts of bytes or operations.
  bool regression = false;
  /// It may be under the gate; noise, another case or a shared GPU leaves that open.
  bool doubtful = false;
};

struct ComparedDevice {
  std::size_t source = 0;                ///< Which result it comes from.
  const DeviceRecord* device = nullptr;  ///< Null if that result lacks the baseline's device.

  [[nodiscard]] bool shared() const;
};

struct ComparedCase {
  const Measurement* model = nullptr;  ///< The baseline's, or else the first that there is.
  std::vector<Contrast> contrasts;     ///< One for each device.
};

/// One device of the baseline, which is the first device, and its counterparts.
struct Panel {
  std::vector<ComparedDevice> devices;
  std::vector<ComparedCase> cases;
};

struct Comparison {
  std::vector<std::string> files;
  std::vector<const Result*> results;
  std::optional<double> fail_below;
  std::vector<Panel> panels;
  std::vector<ComparedDevice> unmatched;  ///< Devices with no counterpart in the baseline.
  /// Wrong or failed measurements that the baseline has no figure for, each with its source.
  std::vector<std::pair<std::size_t, const Measurement*>> spoiled;
  std::vector<std::size_t> unsound;  ///< Under a gate, the results whose own verdict is no pass.
  std::size_t ratios = 0;
  std::size_t regressions = 0;
  std::size_t doubts = 0;
  std::size_t missing = 0;
  Verdict verdict = Verdict::inconclusive;
};

/// A device's counterpart in the baseline is the same GPU, or the one in its place, or the first
/// of its kind. The Comparison points into `results`. Under a gate they must be judged.
Comparison compare(const std::vector<Result>& results, std::vector<std::string> files,
                   std::optional<double> fail_below);

}  // namespace gpudyno
