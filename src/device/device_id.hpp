#pragma once

#include <optional>
#include <string>

#include "core/spec.hpp"

namespace gpudyno {

/// A device as a user names it, in any letter case: "cpu", "cuda:N", "opencl:N", or a GPU's UUID
/// with or without the "GPU-" or "MIG-" that NVIDIA's tools put first.
struct DeviceId {
  std::string backend;  ///< "cpu", "cuda" or "opencl"; empty for a UUID.
  int ordinal = 0;
  std::string uuid;  ///< Bare.

  static std::optional<DeviceId> try_parse(const std::string& text);
  /// Throws an input Error for what is no id.
  static DeviceId parse(const std::string& text);

  /// As Spec::id spells it, or the UUID.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool names(const Spec& spec) const;
};

/// 16 bytes in the usual 8-4-4-4-12 form.
std::string format_uuid(const unsigned char* bytes);

/// In lower case, and without NVIDIA's prefix.
std::string bare_uuid(const std::string& uuid);

}  // namespace gpudyno
