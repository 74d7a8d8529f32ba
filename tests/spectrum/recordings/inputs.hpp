#pragma once

#include <string>
#include <string_view>
#include <thread>

namespace gpudyno::spectrum {

/// Some bytes under a name that a Recording can open, as a file or as a pipe.
class TestInput {
 public:
  TestInput(std::string_view contents, bool pipe);
  ~TestInput();
  TestInput(const TestInput&) = delete;
  TestInput& operator=(const TestInput&) = delete;

  [[nodiscard]] std::string name() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_ = -1;
  std::jthread writer_;
};

/// Reads `contents` as a file and as a pipe. Returns whether the file was accepted, and throws
/// unless each reading either gives samples or is refused as bad input, and both agree.
bool read_both_ways(std::string_view contents);

}  // namespace gpudyno::spectrum
