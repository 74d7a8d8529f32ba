// NVIDIA's management library, loaded at run time and only ever read. Some toolkits lack nvml.h,
// so callers spell out the few signatures.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/format.hpp"
#include "core/spec.hpp"
#include "device/nvml_layouts.hpp"

namespace gpudyno {

/// Null if NVML does not start, or lacks the symbol.
void* nvml_symbol(const char* symbol);

/// Why NVML does not start, or nothing.
std::optional<Problem> nvml_problem();

/// NVML's return codes, as far as they are told apart.
namespace nvml_status {
inline constexpr int success = 0;
inline constexpr int not_supported = 3;
inline constexpr int no_permission = 4;
inline constexpr int no_function = 13;
inline constexpr int gpu_lost = 15;
inline constexpr int reset_required = 16;
}  // namespace nvml_status

/// Returns its status. The arguments must have exactly the parameters' types.
template <typename... Arguments>
int nvml_call(const char* symbol, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(nvml_symbol(symbol));
  return function != nullptr ? function(arguments...) : nvml_status::no_function;
}

/// A field's number, and the link that it is asked for.
struct NvmlField {
  unsigned id = 0;
  unsigned link = 0;
};

class NvmlGpu {
 public:
  /// All that this process may use, in nvidia-smi's order. One that is lost is among them.
  static std::vector<NvmlGpu> all();
  /// Empty without NVML, and for a device that it does not know. A lost GPU is still found.
  static std::optional<NvmlGpu> find(const Spec& spec);

  template <typename... Arguments>
  bool call(const char* symbol, Arguments... arguments) const {
    return reached_ && heed(nvml_call(symbol, handle_, arguments...));
  }

  /// For a call whose last parameter points to its answer.
  template <typename Answer = unsigned, typename... Arguments>
  std::optional<Answer> read(const char* symbol, Arguments... arguments) const {
    Answer answer{};
    if (!call(symbol, arguments..., &answer)) return std::nullopt;
    return answer;
  }

  /// Since the driver loaded. The count moves about ten times per second, from Volta on.
  [[nodiscard]] std::optional<double> read_joules() const;

  std::optional<Link> read_link(const char* generation_symbol, const char* width_symbol) const;

  [[nodiscard]] std::optional<bool> read_mig_mode() const;
  [[nodiscard]] std::vector<std::optional<double>> read_fields(
      const std::vector<NvmlField>& fields) const;
  /// For a call that fills a buffer. Empty if it is not known.
  [[nodiscard]] std::string read_text(const char* symbol) const;
  /// Without the function's number, as CUDA gives it.
  template <typename... Arguments>
  std::string read_address(const char* symbol, Arguments... arguments) const {
    const auto place = read<nvml::PciInfo>(symbol, arguments...);
    return place ? formatted("{:04x}:{:02x}:{:02x}.0", place->domain, place->bus, place->device)
                 : "";
  }
  [[nodiscard]] std::optional<double> read_celsius() const;
  /// Why its clock is held down just now: for each reason, whether it holds.
  [[nodiscard]] std::map<std::string, bool> read_slowdowns() const;

  /// Whether any call so far was answered so.
  [[nodiscard]] bool is_lost() const { return alarms_->lost; }
  [[nodiscard]] bool needs_reset() const { return alarms_->reset_required; }

 private:
  struct Alarms {
    std::atomic<bool> lost = false;
    std::atomic<bool> reset_required = false;
  };

  /// Notes an alarm, and returns whether the call succeeded.
  [[nodiscard]] bool heed(int status) const;

  void* handle_ = nullptr;
  bool reached_ = false;
  std::shared_ptr<Alarms> alarms_ = std::make_shared<Alarms>();
};

/// Some virtual machines answer zero for what they cannot know.
inline std::optional<double> in_units(std::optional<double> count, double unit) {
  if (count.value_or(0) == 0) return std::nullopt;
  return *count * unit;
}

/// What NVML alone tells of a GPU. CUDA is not started.
Spec describe_gpu(const NvmlGpu& gpu);

/// Adds the link, the serial number and the versions to the spec of an NVIDIA GPU, where NVML knows
/// them, and gives a MIG slice's UUID the form that NVIDIA's tools take.
void add_nvml_facts(Spec& spec);

}  // namespace gpudyno
