#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#define GPUDYNO_API __attribute__((visibility("default")))

namespace gpudyno {

/// The one exception that gpudyno throws on purpose. what() names the cause in plain words.
class GPUDYNO_API Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    input,          ///< Bad arguments or a bad file.
    unavailable,    ///< A device, driver or library that is needed is missing or unusable.
    unsupported,    ///< The device works but cannot do this.
    out_of_memory,  ///< Too little device, pinned or host memory.
    failure,        ///< An operation that should have worked did not.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] Kind kind() const noexcept { return kind_; }

 private:
  Kind kind_;
};

}  // namespace gpudyno
