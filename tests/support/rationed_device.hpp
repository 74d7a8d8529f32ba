#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

/// A real device with less memory to give, and a spec that a test may edit.
struct RationedDevice final : Device {
  explicit RationedDevice(Device& wrapped) : real(&wrapped), edited(wrapped.spec()) {}

  [[nodiscard]] const Spec& spec() const override { return edited; }
  std::uint64_t free_bytes() override { return free; }
  Buffer allocate(std::size_t bytes) override { return take(free, bytes, &Device::allocate); }
  HostBuffer allocate_pinned(std::size_t bytes) override {
    return take(pinnable, bytes, &Device::allocate_pinned);
  }
  std::unique_ptr<Queue> make_queue() override { return real->make_queue(); }
  std::unique_ptr<Module> load(const Program& program) override { return real->load(program); }

  Buffer take(std::uint64_t& ration, std::size_t bytes, Buffer (Device::*from)(std::size_t)) const {
    if (bytes > ration) throw Error(Error::Kind::out_of_memory, "rationed");
    const auto held = std::make_shared<Buffer>((real->*from)(bytes));
    ration -= bytes;
    return {{held->span().memory, [held, &ration](void*) { ration += held->bytes(); }}, bytes};
  }

  Device* real;
  Spec edited;
  std::uint64_t free = 0;
  std::uint64_t pinnable = 0;
};

}  // namespace gpudyno
