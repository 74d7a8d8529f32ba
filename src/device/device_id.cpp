#include "device/device_id.hpp"

#include <charconv>

#include "core/format.hpp"
#include "core/text.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

std::optional<DeviceId> DeviceId::try_parse(const std::string& text) {
  const std::string lower = lower_case(text);
  if (lower == "cpu") return DeviceId{.backend = lower};
  const std::string bare = bare_uuid(text);
  if (bare.size() == 36 && bare.find_first_not_of("0123456789abcdef-") == std::string::npos) {
    return DeviceId{.uuid = bare};
  }
  if (!lower.starts_with("cuda:") && !lower.starts_with("opencl:")) return std::nullopt;
  DeviceId id{.backend = lower.substr(0, lower.find(':')), .ordinal = -1};
  const char* end = lower.data() + lower.size();
  const char* stop = std::from_chars(lower.data() + id.backend.size() + 1, end, id.ordinal).ptr;
  return stop == end && id.ordinal >= 0 ? std::optional(id) : std::nullopt;
}

DeviceId DeviceId::parse(const std::string& text) {
  if (const std::optional<DeviceId> id = try_parse(text)) return *id;
  throw Error(Error::Kind::input,
              formatted("'{}' is not a device; write cpu, cuda:N, opencl:N or a UUID, as 'gpudyno "
                        "devices' lists them",
                        text));
}

std::string DeviceId::text() const {
  if (backend.empty()) return uuid;
  return backend == "cpu" ? backend : formatted("{}:{}", backend, ordinal);
}

bool DeviceId::names(const Spec& spec) const {
  return text() == (backend.empty() ? bare_uuid(spec.uuid) : spec.id);
}

std::string format_uuid(const unsigned char* bytes) {
  std::string text;
  for (int i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += formatted("{:02x}", bytes[i]);
  }
  return text;
}

std::string bare_uuid(const std::string& uuid) {
  const std::string text = lower_case(uuid);
  return text.starts_with("gpu-") || text.starts_with("mig-") ? text.substr(4) : text;
}

}  // namespace gpudyno
