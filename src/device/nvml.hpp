// NVIDIA's management library, loaded at run time and only ever read. Some toolkits lack nvml.h,
// so callers spell out the few signatures.
#pragma once

#include <cstdint>
#include <optional>

#include "core/spec.hpp"

namespace gpudyno {

/// Null if NVML does not start, or lacks the symbol.
void* nvml_symbol(const char* symbol);

/// Whether the call exists and succeeded. The arguments must have exactly the parameters' types.
template <typename... Arguments>
bool nvml_call(const char* symbol, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(nvml_symbol(symbol));
  return function != nullptr && function(arguments...) == 0;
}

class NvmlGpu {
 public:
  /// Empty without NVML, and for a device that it does not know.
  static std::optional<NvmlGpu> find(const Spec& spec);

  template <typename... Arguments>
  bool call(const char* symbol, Arguments... arguments) const {
    return nvml_call(symbol, handle_, arguments...);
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

 private:
  void* handle_ = nullptr;
};

/// Adds the link and the driver's version to the spec of an NVIDIA GPU, where NVML knows them.
void add_nvml_facts(Spec& spec);

}  // namespace gpudyno
