#include <algorithm>
#include <cmath>
#include <optional>

#include "core/format.hpp"
#include "core/text.hpp"
#include "device/devices.hpp"
#include "gpudyno/tuned.hpp"
#include "tune/winners/validity.hpp"

namespace gpudyno {
namespace {

TunedQuery with_device_named(TunedQuery query) {
  const std::optional<DeviceId> id = DeviceId::try_parse(query.device);
  if (!id) return query;
  const Spec spec = find_device(*id);
  query.device = spec.name;
  query.architecture = architecture_of(spec);
  return query;
}

/// One file holds the winners of all of a user's projects, whose kernels may share a name.
bool is_of_same_problem(const TunedQuery& query, const Winner& winner) {
  const auto has_flag = [&](const auto& flag) {
    return std::ranges::count(winner.flags, flag) > 0;
  };
  const auto has_parameter = [&](const auto& one) { return winner.parameters.contains(one.first); };
  const auto is_named = [](const std::string& path, const std::string& ending) {
    return ending.empty() || path == ending || path.ends_with("/" + ending);
  };
  return winner.kernel == query.kernel && is_named(winner.source, query.source) &&
         is_named(winner.problem, query.problem) && std::ranges::all_of(query.flags, has_flag) &&
         std::ranges::all_of(query.defaults, has_parameter);
}

/// Sizes are compared by their ratios. Empty if the winner lacks one of them.
std::optional<double> size_distance(const TunedQuery& query, const Winner& winner) {
  double distance = 0;
  for (const auto& [name, wanted] : query.size) {
    if (!winner.size.contains(name)) return std::nullopt;
    distance += std::abs(std::asinh(wanted) - std::asinh(winner.size.at(name)));
  }
  return distance;
}

}  // namespace

Tuned find_tuned(const TunedQuery& query) {
  const TunedQuery named = with_device_named(query);
  Tuned tuned{.kernel = query.kernel, .parameters = query.defaults, .flags = query.flags};
  for (const auto& [name, value] : query.defaults)
    tuned.flags.push_back(formatted("-D{}={}", name, value));

  double nearest = 0;
  std::vector<Winner> winners =
      read_winners(query.file.empty() ? usual_winners_file().string() : query.file);
  std::erase_if(winners, [&](const Winner& one) { return !is_of_same_problem(query, one); });
  for (const Winner& winner : winners) {
    // Unless the query names one, a newer problem file has the say.
    const auto replaces = [&](const Winner& newer) { return is_same_slot(newer, winner); };
    if (std::any_of(&winner + 1, std::to_address(winners.cend()), replaces)) continue;
    const std::optional<double> distance = size_distance(query, winner);
    const bool same_device = winner.device == named.device;
    if (!distance || (!query.compiler.empty() && winner.compiler != query.compiler) ||
        (!named.architecture.empty() ? winner.architecture != named.architecture : !same_device)) {
      continue;
    }
    Tuned::Match match = *distance == 0 ? Tuned::Match::exact : Tuned::Match::nearest_size;
    if (!same_device) match = Tuned::Match::same_architecture;
    // Of equals, the newest stands.
    if (std::pair(match, *distance) > std::pair(tuned.match, nearest) ||
        !is_valid_at(winner, query.size) || is_outdated(winner)) {
      continue;
    }
    nearest = *distance;
    tuned = {match, winner.variant, winner.parameters, winner.flags, {}, winner.size};
    tuned.flags.insert(tuned.flags.end(), winner.macro_flags.begin(), winner.macro_flags.end());
    std::copy_n(winner.block.begin(), std::min(winner.block.size(), tuned.block.size()),
                tuned.block.begin());
  }
  return tuned;
}

const char* describe(Tuned::Match match) {
  constexpr std::array spellings{"exact", "nearest size", "same architecture", "default"};
  return spellings.at(static_cast<std::size_t>(match));
}

}  // namespace gpudyno
