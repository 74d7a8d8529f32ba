#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"

namespace gpudyno {

/// The cores that the calling thread may use. Takes some milliseconds.
Spec describe_cpu();

std::unique_ptr<Device> open_cpu(const Spec& spec);

/// While it lives, each OpenMP thread of the CPU device stays on a hardware thread of its own, so
/// that the memory it first touched stays near. For programs: the library binds no threads.
class CpuBinding {
 public:
  CpuBinding();
  ~CpuBinding();
  CpuBinding(const CpuBinding&) = delete;
  CpuBinding& operator=(const CpuBinding&) = delete;

 private:
  std::vector<int> before_;
  std::vector<int> working_;
};

}  // namespace gpudyno
