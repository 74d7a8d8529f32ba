// Dealing cores and GPUs to the ranks of one host.
#pragma once

#include <string>
#include <vector>

#include "machine/placement/preference.hpp"
#include "worker/launcher.hpp"

namespace gpudyno {

/// Each taker's cores, the best first. They are distinct while there are enough to go round, and
/// takers that want the same cores get neighbours. `wishes` are allowed cores, the best first.
std::vector<std::vector<Core>> deal_cores(const std::vector<Core>& allowed,
                                          const std::vector<std::vector<Core>>& wishes);

struct Binding {
  Spec gpu;
  Preference preference;  ///< Narrowed to this binding's share.
  bool shared = false;    ///< There are more ranks than allowed cores.

  [[nodiscard]] std::vector<int> nodes() const;
};

/// A binding for each of a host's `ranks`, which take the GPUs in turn. Every rank computes the
/// same bindings, so they need not talk.
std::vector<Binding> bind_ranks(const Topology& topology, const std::vector<Spec>& gpus, int ranks,
                                const std::string& host, const Result* saved);

/// This process's binding. Without a launcher it has the first GPU and all of its cores.
Binding binding_for(const Launch& launch, const Topology& topology, const std::vector<Spec>& gpus,
                    const std::string& host, const Result* saved);

/// Binds the calling thread and its new memory; threads and programs that it starts inherit both.
/// Returns false if the system refuses to bind memory where that matters. Throws if it refuses the
/// cores.
bool apply_binding(const Topology& topology, const Binding& binding);

}  // namespace gpudyno
