// From a cadence's signals to its events, with a second look at the scans away from the target.
#pragma once

#include <optional>

#include "spectrum/drift/cadence.hpp"
#include "spectrum/drift/search.hpp"

namespace gpudyno::spectrum {

struct EventSearch {
  const Cadence& cadence;
  std::span<const std::unique_ptr<Scan>> scans;
  std::span<const DriftSignal> listed;
  std::span<const DriftSignal> everything;  ///< Whatever its drift.
  double snr;
  std::function<std::function<void(double)>(std::size_t scan)> progress_of;
};

struct EventFinds {
  std::vector<DriftEvent> events;  ///< The strongest first.
  // Lines through every A scan that are no events all the same.
  std::size_t traced = 0;     ///< The second look found them in another scan.
  std::size_t unchecked = 0;  ///< No other scan has data where they would be.
};

/// Nothing if it was interrupted.
std::optional<EventFinds> find_events(DriftSearch& search, const EventSearch& job);

}  // namespace gpudyno::spectrum
