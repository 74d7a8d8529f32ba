// The structures of nvml.h that gpudyno passes. tests/cli/test_health.py holds them against it.
#pragma once

#include <array>
#include <cstdint>

namespace gpudyno::nvml {

template <typename Layout>
constexpr unsigned version_of(unsigned number) {
  return static_cast<unsigned>(sizeof(Layout)) | number << 24;
}

struct FieldValue {
  unsigned field = 0;
  unsigned scope = 0;
  std::array<std::int64_t, 2> times = {};
  int type = 0;  ///< 0 is a double, 2 to 4 have 64 bits, 6 has 16, and the others 32.
  int status = -1;
  std::uint64_t bits = 0;
};

struct PciInfo {
  std::array<char, 16> short_name;
  unsigned domain;
  unsigned bus;
  unsigned device;
  std::array<unsigned, 2> ids;
  std::array<char, 32> name;
};

struct Temperature {
  unsigned version;
  int sensor;
  int celsius;
};

struct SramErrors {
  unsigned version;
  std::array<std::uint64_t, 11> counts;
  unsigned threshold_exceeded;
};

struct RepairStatus {
  unsigned version;
  unsigned channel_pending;
  unsigned tpc_pending;
};

/// Counts of banks, by their spare rows.
struct SpareRows {
  std::array<unsigned, 4> some;
  unsigned none;
};

struct FabricInfo {
  unsigned version;
  std::array<unsigned char, 16> cluster;
  int status;
  unsigned clique;
  unsigned char state;
  unsigned health;
};

struct Event {
  void* device;
  std::uint64_t type;
  std::uint64_t data;
  std::array<unsigned, 2> instances;
};

}  // namespace gpudyno::nvml
