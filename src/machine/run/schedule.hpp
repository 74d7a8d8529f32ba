// Which measurements of a host may be made at the same time.
#pragma once

#include <vector>

#include "machine/run/selection.hpp"

namespace gpudyno {

/// Groups that one device goes through, one after the other.
struct Lane {
  std::size_t device = 0;
  std::vector<SelectedGroup> groups;
};

/// Lanes that run side by side.
using Phase = std::vector<Lane>;

/// GPUs do together what each does by itself, and take turns at what crosses the link or uses the
/// host. Everything else has the host to itself.
std::vector<Phase> schedule(const std::vector<Spec>& devices,
                            const std::vector<SelectedGroup>& groups);

}  // namespace gpudyno
