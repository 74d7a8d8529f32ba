// Dealing cores and cards to the ranks of one host.
#pragma once

#include <string>
#include <vector>

#include "place/launcher.hpp"
#include "place/preference.hpp"

namespace gpudyno {

/// Each taker's cores, the best first. They are distinct while there are enough to go round, and
/// takers that want the same cores get neighbours. `wishes` are allowed cores, the best first.
std::vector<std::vector<Core>> deal_cores(const std::vector<Core>& allowed,
                                          const std::vector<std::vector<Core>>& wishes);

struct Seat {
  Spec card;
  Preference preference;  ///< Narrowed to this seat's share.
  bool shared = false;    ///< There are more ranks than allowed cores.

  [[nodiscard]] std::vector<int> nodes() const;
};

/// A seat for each of a host's `ranks`, which take the cards in turn. Every rank computes the
/// same seats, so they need not talk.
std::vector<Seat> seat_ranks(const Topology& topology, const std::vector<Spec>& cards, int ranks,
                             const std::string& host, const Result* saved);

/// This process's seat. Without a launcher it has the first card and all of its cores.
Seat seat_for(const Launch& launch, const Topology& topology, const std::vector<Spec>& cards,
              const std::string& host, const Result* saved);

/// Binds the calling thread and its new memory; threads and programs that it starts inherit both.
/// Returns false if the system refuses to bind memory where that matters. Throws if it refuses the
/// cores.
bool take_seat(const Topology& topology, const Seat& seat);

}  // namespace gpudyno
