// Which rank of a job measures what.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/spec.hpp"

namespace gpudyno {

/// What a rank has been given by its launcher.
struct RankView {
  std::string host;
  std::vector<int> threads;
  std::vector<Spec> devices;
};

struct RankAssignment {
  std::vector<std::string> devices;  ///< By the rank's own ids. No other rank measures them.
  std::vector<int> threads;          ///< All that the host's ranks have between them.
  std::optional<int> after;          ///< The rank of its host that goes before it.
  std::optional<int> before;
};

/// The same for every rank that sees this device.
std::string device_key(const Spec& spec);

/// A device goes to the first rank that sees it, so that one rank has all the GPUs if it can.
std::vector<RankAssignment> assign_ranks(const std::vector<RankView>& ranks);

/// For a job that all ranks share: each GPU goes to the rank with the fewest that sees it.
std::vector<std::vector<Spec>> spread_gpus(const std::vector<RankView>& ranks);

}  // namespace gpudyno
