#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace gpudyno {

/// How a thread fills or empties a pinned slot.
struct CopyWay {
  void (*copy)(char* to, const char* from, std::size_t bytes) = nullptr;
  std::size_t chunk = 0;   ///< At most.
  std::size_t hands = 12;  ///< Threads, at most.
};

std::vector<CopyWay> upload_ways();
std::vector<CopyWay> download_ways();

/// Which way is the fastest depends on the host's caches and on its neighbours, so the first large
/// copies try each on a part of their bytes. Until then, and for short copies, the first is used.
class CopyWays {
 public:
  using Leg = std::function<void(const CopyWay& way, std::size_t start, std::size_t bytes)>;

  CopyWays(std::vector<CopyWay> ways, std::size_t trial_bytes);

  /// Calls `leg` for stretches that make up `bytes`.
  void travel(std::size_t bytes, const Leg& leg);

 private:
  std::vector<CopyWay> ways_;
  std::size_t trial_bytes_;
  std::vector<double> least_seconds_;
  std::size_t trials_ = 0;
};

}  // namespace gpudyno
