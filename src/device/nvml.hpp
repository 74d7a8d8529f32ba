// NVIDIA's management library, loaded at run time and only ever read. Some toolkits lack nvml.h,
// so callers spell out the few signatures.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/spec.hpp"

namespace gpudyno {

/// Null if NVML does not start, or lacks the symbol.
void* nvml_symbol(const char* symbol);

/// NVML's return codes, as far as they are told apart.
namespace nvml_status {
inline constexpr int success = 0;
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

class NvmlGpu {
 public:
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
  /// Links that sleep count as up. Empty for a GPU that has none.
  [[nodiscard]] std::optional<int> count_nvlinks_up() const;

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

/// Adds the link and the driver's version to the spec of an NVIDIA GPU, where NVML knows them, and
/// gives a MIG slice's UUID the form that NVIDIA's tools take.
void add_nvml_facts(Spec& spec);

}  // namespace gpudyno
